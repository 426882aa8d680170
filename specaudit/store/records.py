"""Immutable JSON records, each in a file named by its SHA-256, with any signature beside it."""

import hashlib
import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from specaudit.errors import Mismatch, SpecauditError
from specaudit.records import Record, Run
from specaudit.spec.entries import DatasetVersion, Entry, ModelVersion, PolicyVersion, RunEntry
from specaudit.spec.rewards import RewardVersion
from specaudit.spec.rounds import RoundEntry
from specaudit.spec.statements import SignOff, Statement
from specaudit.spec.versions import Version
from specaudit.store.files import FilePath, explained, put_in_place, write_file
from specaudit.store.ledger import Ledger
from specaudit.work import keeping_objects

AnyEntry = TypeVar("AnyEntry", bound=Entry)
FORMAT_VERSION = 1
MAX_RECORD_BYTES = 64 << 20
_NAME = re.compile(r"([0-9a-f]{64})\.json(\.sig|\.part)?")
_KINDS: dict[str, type[Entry]] = {
    "spec": Version,
    "rubric": Version,
    "policy": PolicyVersion,
    "dataset": DatasetVersion,
    "round": RoundEntry,
    "reward": RewardVersion,
    "run": RunEntry,
    "model": ModelVersion,
}


def check_format(version: object, place: FilePath) -> None:
    if version != FORMAT_VERSION:
        hint = f"This release reads format {FORMAT_VERSION}. Upgrade specaudit."
        raise SpecauditError(f"this is in format {version}", place=os.fspath(place), hint=hint)


def encoded(record: Record) -> bytes:
    return (record.model_dump_json(indent=1, by_alias=True) + "\n").encode()


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class RecordStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._read: dict[tuple[object, ...], Entry | SignOff | str] = {}

    def add(self, entry: AnyEntry) -> AnyEntry:
        digest = sha256(content := encoded(entry))
        write_file(self.folder / f"{digest}.json", content)
        return entry.model_copy(update={"digest": digest})

    def add_signed(self, content: bytes, signature: bytes) -> str:
        """It counts from the moment that its signature is on disk, so a crash leaves both or neither."""
        path = self.folder / f"{sha256(content)}.json"
        write_file(part := path.with_suffix(".json.part"), content)
        write_file(path.with_suffix(".json.sig"), signature)
        # Another process may have just renamed the very same statement.
        with (
            explained(path, "write this record", "Check the folder's permissions."),
            suppress(FileNotFoundError),
        ):
            put_in_place(part, path)
        return path.stem

    def result_path(self, digest: str) -> Path:
        return self.folder / "results" / f"{digest}.json"

    def add_result(self, run: Run) -> str:
        """Full runs are kept apart, so that opening a workspace need not read them."""
        write_file(self.result_path(digest := sha256(content := run.to_json().encode())), content)
        return digest

    def result(self, run: RunEntry) -> Run:
        path, hint = self.result_path(run.result), "Restore it from git or a backup."
        with explained(path, "read this run's result", hint):
            content = path.read_bytes()
        if sha256(content) != run.result:
            raise Mismatch("this run's result has been altered", place=str(path), hint=hint)
        return Run.model_validate_json(content)

    @keeping_objects()
    def read(self) -> Ledger:
        """Every record, and what is wrong with any that cannot be trusted to be whole."""
        records: dict[str, Entry | SignOff] = {}
        with explained(self.folder, "read the records", "Check the folder and its permissions."):
            found = (
                {one.name: one for one in os.scandir(self.folder) if one.is_file()}
                if self.folder.is_dir()
                else {}
            )
            broken = {
                name: "is not named by a digest; if it is no record, move it out of this folder"
                for name in found
                if name.endswith((".json", ".sig")) and not _NAME.fullmatch(name) and name[0] != "."
            }
            for digest in sorted({named[1] for name in found if (named := _NAME.fullmatch(name))}):
                signature = found.get(f"{digest}.json.sig")
                file = found.get(f"{digest}.json") or (signature and found.get(f"{digest}.json.part"))
                if not file:
                    broken |= {signature.name: "signs a record that is gone"} if signature else {}
                elif isinstance(record := self._cached(digest, file, signature), str):
                    broken[file.name] = record
                else:
                    records[digest] = record
        return Ledger(records, broken, self.folder)

    def _cached(
        self, digest: str, file: os.DirEntry[str], signature: os.DirEntry[str] | None
    ) -> Entry | SignOff | str:
        states = [one.stat() for one in (file, signature) if one]
        key = (digest, *((state.st_size, state.st_ctime_ns, state.st_ino) for state in states))
        if key not in self._read:
            too_large = any(state.st_size > MAX_RECORD_BYTES for state in states)
            self._read[key] = (
                "is too large to be a record"
                if too_large
                else _parse(digest, file, signature and _content(signature))
            )
        return self._read[key]


def _content(file: os.DirEntry[str]) -> bytes:
    """Making a Path for each of 10,000 records would cost more than reading them."""
    with open(file, "rb", buffering=0) as opened:  # noqa: PTH123
        return opened.read()


def _parse(digest: str, file: os.DirEntry[str], signature: bytes | None) -> Entry | SignOff | str:
    if sha256(content := _content(file)) != digest:
        return "has been altered"
    try:
        data: dict[str, Any] = json.loads(content)
        check_format(data.get("predicate", data)["format_version"], file)
        if "predicate" not in data:
            return _KINDS[data["kind"]].model_validate(data | {"digest": digest})
        statement = Statement.model_validate(data)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return "is not a record that this release knows"
    subjects = {subject.name: subject.digest["sha256"] for subject in statement.subject}
    return SignOff(digest, statement.predicate, subjects, content, signature)
