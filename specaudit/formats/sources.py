"""What the user named, as a list of files with their splits."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from specaudit.errors import SpecauditError
from specaudit.formats.hub import HUB, declared_splits, download
from specaudit.store.files import MANIFEST
from specaudit.store.splits import TRAIN, split_name, splits_named_in

DATA_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".parquet", ".arrow", ".feather")
# Written beside data by Hugging Face, by LLMBar and by specaudit itself.
_METADATA = {
    "dataset_info.json",
    "dataset_infos.json",
    "dataset_dict.json",
    "state.json",
    "statistics.json",
    "run.json",
    "figures.json",
    "repair.json",
}
_UNREADABLE = (".bz2", ".xz", ".zip", ".xls", ".ods")


@dataclass(frozen=True)
class Source:
    path: Path
    name: str
    """The path from the folder that all the files share, which is how records name it."""
    split: str | None = None
    """Named by the user, so it holds for every row."""
    default_split: str = TRAIN
    """For rows that name none."""
    seen_as: Path | None = None
    """For a stored copy, the path from which a layout takes names."""
    sheet: int | None = None
    role: Literal["data", "side file", "recipe"] = "data"
    recipe: Path | None = None
    sides: tuple[Path, ...] | None = None
    """These two say how it was read, or is to be read again."""

    @property
    def suffix(self) -> str:
        return Path(_unpacked(self.name)).suffix


def _unpacked(name: str) -> str:
    return re.sub(r"\.(?:gz|zstd?)$", "", name.lower())


def parse_argument(argument: str | os.PathLike[str]) -> tuple[str | None, Path]:
    """`SPLIT=PATH` or `PATH`. A path that exists is taken whole, even with `=` in it."""
    named = isinstance(argument, str) and re.fullmatch(r"([\w.-]+)=(.+)", argument, re.DOTALL)
    if named and not os.path.lexists(argument):
        return split_name(named[1]), located(named[2]).expanduser()
    return None, located(argument)


def located(name: str | os.PathLike[str]) -> Path:
    """Only a name that starts with hf:// reaches the network."""
    return download(name) if isinstance(name, str) and name.startswith(HUB) else Path(name)


def find_sources(named: Sequence[tuple[str | None, Path]]) -> tuple[list[Source], str]:
    """The files, with folders opened out, and a name for the dataset."""
    if not named:
        raise SpecauditError("no file to audit", hint="Name at least one file or folder.")
    # Links are not followed: a download cache links well-named files to ones named by their hash.
    files = {
        (split, Path(os.path.abspath(file))): file  # noqa: PTH100
        for given, whole in named
        for split, path in _by_split(given, whole)
        for file in _files_under(path)
    }
    folders = [Path(os.path.abspath(path if path.is_dir() else path.parent)) for _, path in named]  # noqa: PTH100
    root = Path(os.path.commonpath(folders))
    sources = [
        Source(file, _printable(absolute.relative_to(root).as_posix()), split)
        for (split, absolute), file in files.items()
    ]
    # One file alone is training data whatever its name. Names that tell files apart are splits.
    hinted = [split_in_name(source.name) for source in sources]
    if len({hint for hint, source in zip(hinted, sources, strict=True) if source.split is None}) > 1:
        sources = [replace(s, default_split=hint) for s, hint in zip(sources, hinted, strict=True)]
    if len(named) == 1 and named[0][1].is_dir():
        return sources, _printable(root.name)
    names = [source.name for source in sources]
    return sources, " and ".join(names) if len(names) <= 2 else f"{names[0]} and {len(names) - 1} more files"


def _by_split(split: str | None, path: Path) -> Sequence[tuple[str | None, Path]]:
    declared = declared_splits(path) if split is None and path.is_dir() else []
    return declared if declared else [(split, path)]


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def _files_under(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        problem = "is not a regular file" if path.exists() else "no such file or folder"
        hint = "Save the data to a file first." if path.exists() else "Check the path."
        raise SpecauditError(problem, place=str(path), hint=hint)
    files = sorted(
        file
        for file in path.rglob("*")
        if _unpacked(file.name).endswith(DATA_SUFFIXES + _UNREADABLE)
        and file.name not in _METADATA
        and not file.name.endswith(MANIFEST)
        and not (file.name.startswith("cache-") and file.suffix == ".arrow")
        and not any(part.startswith((".", "__MACOSX", "~$")) for part in file.relative_to(path).parts)
        and not file.is_dir()
    )
    # Passing over one of these could leave a split out of the audit unnoticed.
    if unread := next((file for file in files if file.suffix.lower() in _UNREADABLE), None):
        hint = (
            "Unpack it or save it as JSONL, CSV or Parquet. If it is not data, name the other files instead."
        )
        raise SpecauditError("this type of file cannot be read", place=str(unread), hint=hint)
    if not files:
        hint = f"specaudit reads {', '.join(DATA_SUFFIXES)} files, with or without .gz or .zst."
        raise SpecauditError("this folder has no data files", place=str(path), hint=hint)
    return files


def split_in_name(name: str) -> str:
    found = (split for part in reversed(name.split("/")) for split in splits_named_in(part))
    return next(found, TRAIN)
