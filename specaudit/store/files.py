"""Digests of files, and writes that leave either the old file or the whole new one."""

import hashlib
import os
import secrets
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from specaudit.errors import Cancelled, SpecauditError

FilePath = str | os.PathLike[str]
MAX_DOCUMENT_BYTES = 8 << 20
MANIFEST = ".manifest.json"
"""Added to the name of an export."""
BYTE_ORDER_MARK = "\ufeff"


class NotText(SpecauditError):
    """A file is there, but is too large or is not UTF-8."""


@contextmanager
def explained(path: Path | str, action: str, hint: str) -> Iterator[None]:
    """Turn the system's refusal into an error that names the file."""
    try:
        yield
    except OSError as error:
        reason = error.strerror or str(error)
        raise SpecauditError(f"cannot {action}: {reason}", place=str(path), hint=hint) from error


def file_digest(path: Path, stop: threading.Event) -> str:
    """The SHA-256 of a file. Raises `Cancelled` once `stop` is set."""
    digest = hashlib.sha256()
    with path.open("rb", buffering=0) as source:
        while block := source.read(1 << 20):
            if stop.is_set():
                raise Cancelled
            digest.update(block)
    return digest.hexdigest()


def as_paths(named: FilePath | Sequence[FilePath]) -> list[Path]:
    return list(map(Path, [named] if isinstance(named, str | os.PathLike) else named))


def make_folder(path: Path) -> None:
    with explained(path, "create this folder", "Choose a folder that you can write to."):
        path.mkdir(parents=True, exist_ok=True)


def put_in_place(draft: Path, target: Path) -> None:
    """Renames it, with its content on the disk before and its name after, so a power cut loses neither."""
    _flush(draft)
    if target.is_file():
        shutil.copymode(target, draft)
    draft.replace(target)
    if os.name == "posix":
        _flush(target.parent)


def _flush(path: Path) -> None:
    handle = os.open(path, os.O_RDONLY if os.name == "posix" else os.O_RDWR)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream that becomes the file once it is whole. A link still leads to it, with its permissions."""
    make_folder(path.parent)
    with explained(path, "write this file", "Choose a folder that you can write to, with free space."):
        target = path.resolve()
        draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}")
        try:
            with draft.open("wb") as file:
                yield file
            put_in_place(draft, target)
        finally:
            draft.unlink(missing_ok=True)


def write_file(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def refuse_to_replace(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise SpecauditError(
            "this file already exists",
            place=str(path),
            hint="Choose another name, or add --force to replace it.",
        )


def read_text(path: Path, what: str) -> str:
    """A typed document, with its line ends and any byte-order mark as they are."""
    with explained(path, f"read this {what}", "Check the path."), path.open("rb") as file:
        content = file.read(MAX_DOCUMENT_BYTES + 1)
    if len(content) > MAX_DOCUMENT_BYTES:
        raise NotText(
            f"a {what} is at most {MAX_DOCUMENT_BYTES >> 20} MB",
            place=f"{path}:1:1",
            hint="Check that this is the right file.",
        )
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        *lines, last = content[: error.start].decode().split("\n")
        raise NotText(
            "the text is not UTF-8",
            place=f"{path}:{len(lines) + 1}:{len(last) + 1}",
            hint="Save it as UTF-8.",
        ) from None
