"""Keeps writers apart. The system releases a lock when its process dies, however it dies."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from specaudit.errors import SpecauditError
from specaudit.store.files import explained, make_folder

PATIENCE = 60
_SCRATCH = ".specaudit-unfinished-"


@contextmanager
def alone(path: Path, patience: float = 0) -> Iterator[None]:
    """Keeps a second writer from a file or a folder. It waits for up to `patience` seconds."""
    import filelock  # slow to load

    make_folder(path.parent)
    lock = filelock.FileLock(path.with_name(f".{path.name[:100]}.lock"), thread_local=False)
    try:
        with explained(path, "write here", "Choose a folder that you can write to."):
            try:
                lock.acquire(patience)
            except filelock.Timeout:
                raise SpecauditError(
                    "another run is writing here", place=str(path), hint="Wait for it to end."
                ) from None
        yield
    finally:
        lock.release()


@contextmanager
def scratch_in(parent: Path) -> Iterator[Path]:
    """A hidden folder for unfinished files, which a later call removes if this process is killed."""
    make_folder(parent)
    sweep(parent)
    with ExitStack() as stack:
        folder = Path(tempfile.mkdtemp(prefix=_SCRATCH, dir=parent))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        stack.enter_context(alone(folder / "files", PATIENCE))
        (folder / "files").mkdir()
        yield folder / "files"


def sweep(parent: Path) -> None:
    """Removes what killed processes left in their scratch folders.

    A folder has its files once it is locked.
    """
    for files in parent.glob(f"{_SCRATCH}*/files"):
        with suppress(SpecauditError), alone(files):
            shutil.rmtree(files.parent, ignore_errors=True)


@contextmanager
def working_folder() -> Iterator[Path]:
    """In TMPDIR, for work that must not need to write to the workspace."""
    with (
        explained(tempfile.gettempdir(), "keep a working copy here", "Free some room, or set TMPDIR."),
        scratch_in(Path(tempfile.gettempdir())) as folder,
    ):
        yield folder


def is_scratch(path: Path) -> bool:
    return path.name.startswith(_SCRATCH)
