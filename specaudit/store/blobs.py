"""A workspace's data files, each named by its SHA-256."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from specaudit.errors import Absent, Mismatch, SpecauditError
from specaudit.spec.entries import DatasetVersion, Gated, PolicyVersion
from specaudit.spec.rounds import RoundEntry
from specaudit.store.files import explained, file_digest, make_folder, put_in_place, write_file
from specaudit.store.locks import scratch_in, sweep

State = Literal["whole", "altered", "absent"]
_ROOM = "Check that the disk has room, and that you can write to the workspace."


class DataStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._digests: dict[tuple[object, ...], str] = {}

    def source(self, digest: str) -> Path:
        return self.folder / "sources" / digest

    def table(self, digest: str) -> Path:
        return self.folder / "tables" / f"{digest}.parquet"

    def attached(self, digest: str) -> Path:
        return self.folder / "attached" / digest

    def attach(self, original: Path) -> str:
        """Keep a file that a policy names, so that a run can be repeated without it."""
        with self.scratch() as scratch:
            draft = shutil.copyfile(original, scratch / "copy")
            make_folder(self.folder / "attached")
            put_in_place(draft, self.attached(digest := digest_of(draft)))
        return digest

    def attachments(self, policy: PolicyVersion) -> dict[str, Path]:
        return {
            name: self._whole(self.attached(digest), f"the copy of {name}")
            for name, digest in policy.files.items()
        }

    def material(self, opened: RoundEntry) -> Path:
        return self._whole(self.attached(opened.material), f"the material of {opened.name}")

    def files(self, dataset: Gated) -> list[Path]:
        sources = dataset.files if isinstance(dataset, DatasetVersion) else []
        return [
            *map(self.table, dataset.tables.values()),
            *(self.source(file.sha256) for file in sources),
        ]

    def state(self, path: Path) -> State:
        if not path.is_file():
            return "absent"
        status = path.stat()
        if (key := (path, status.st_size, status.st_ctime_ns, status.st_ino)) not in self._digests:
            self._digests[key] = digest_of(path)
        return "whole" if self._digests[key] == path.stem else "altered"

    def tables(self, dataset: Gated) -> dict[str, Path]:
        """Raises unless they are the bytes that the dataset's record names."""
        return {
            name: self._whole(self.table(digest), f"the data of {dataset.name}")
            for name, digest in dataset.tables.items()
        }

    def _whole(self, path: Path, what: str) -> Path:
        if (state := self.state(path)) == "absent":
            raise Absent(
                f"{what} is not here",
                place=str(path),
                hint=f"Copy data/{path.parent.name} from whoever added it.",
            )
        if state == "altered":
            raise Mismatch(f"{what} has been altered", place=str(path), hint="Restore it from a backup.")
        return path

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder on the same disk, which git ignores even if a crash leaves it behind."""
        sources = self.folder / "sources"
        write_file(sources / ".gitignore", b"# Source files may name annotators.\n*\n")
        with explained(sources, "store the data", _ROOM), scratch_in(sources) as folder:
            yield folder

    def sweep(self) -> None:
        sweep(self.folder / "sources")

    def keep_table(self, draft: Path) -> str:
        make_folder(self.folder / "tables")
        put_in_place(draft, self.table(digest := digest_of(draft)))
        return digest

    def keep_source(self, original: Path, digest: str, scratch: Path) -> None:
        if self.state(self.source(digest)) != "whole":
            draft = shutil.copyfile(original, scratch / digest)
            if digest_of(draft) != digest:
                raise SpecauditError(
                    "the file changed while it was being read",
                    place=str(original),
                    hint="Add it again once it is complete.",
                )
            put_in_place(draft, self.source(digest))


def digest_of(path: Path) -> str:
    with explained(path, "read this file", "Check the path and its permissions."):
        return file_digest(path, threading.Event())
