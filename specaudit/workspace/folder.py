"""A workspace: the folder of drafts and records that a team keeps in git."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.resources import files
from pathlib import Path

from specaudit.errors import SpecauditError
from specaudit.spec.draft import Kind
from specaudit.spec.entries import Entry, PolicyVersion
from specaudit.spec.parts import slug
from specaudit.spec.problems import Invalid
from specaudit.spec.versions import Version
from specaudit.spec.yaml.document import Document
from specaudit.spec.yaml.schema import schema_problems
from specaudit.spec.yaml.writing import block
from specaudit.store.blobs import DataStore
from specaudit.store.files import BYTE_ORDER_MARK, FilePath, make_folder, read_text, write_file
from specaudit.store.ledger import Ledger
from specaudit.store.locks import PATIENCE, alone
from specaudit.store.records import FORMAT_VERSION, AnyEntry, RecordStore, check_format

MARKER = "specaudit.yaml"
_SETTINGS = {
    "type": "object",
    "required": ["name", "format_version"],
    "properties": {"name": {"type": "string"}, "format_version": {"type": "integer"}},
}
_GIT_LINES = [
    (".gitattributes", "/records/** -text"),
    (".gitattributes", "/data/** -text"),
    (".gitattributes", "/.gitignore merge=union"),
    (".gitignore", "/reports/"),
    (".gitignore", "/.records.lock"),
    (".gitignore", "/records/**/.*"),
]
_FIRST_FILES = {
    "allowed_signers": "# Who may sign here, in OpenSSH's format. `specaudit key trust` adds a line.\n",
    "policies/release.yaml": """\
# yaml-language-server: $schema=../schemas/policy.schema.json
# The policy under which people sign. What it leaves out keeps specaudit's default.
name: release
version: "1"
required: [shortcuts, order, leakage, integrity, coverage, candidates, agreement, judges, traceability]
# How many different people must approve a dataset.
signers: 1
# Two gates have no evidence until you say what the data is meant to be:
# gates:
#   coverage:
#     parameters:
#       mixture:
#         language: {en: 70%, de: 30%}
#   candidates:
#     parameters:
#       current: [the-model-being-trained]
""",
}


class Workspace:
    def __init__(self, root: FilePath) -> None:
        self.root = Path(root).absolute()
        marker = self.root / MARKER
        if not marker.is_file():
            raise SpecauditError(
                "this is not a workspace", place=str(root), hint="Make it one with `specaudit init`."
            )
        settings = Document(
            read_text(marker, "workspace").removeprefix(BYTE_ORDER_MARK), str(marker), _SETTINGS
        )
        if problems := schema_problems(settings):
            raise Invalid(problems)
        check_format(settings.data["format_version"], marker)
        self.name = str(settings.data["name"])
        self.records, self.data = RecordStore(self.root / "records"), DataStore(self.root / "data")
        self.signers_file = self.root / "allowed_signers"
        self._turn = threading.local()

    @classmethod
    def init(cls, folder: FilePath = ".") -> "Workspace":
        """Make a workspace, or complete one and renew its schemas. Nothing that people wrote is replaced."""
        root = Path(folder).resolve()
        if not (root / MARKER).exists():
            write_file(
                root / MARKER,
                block({"name": root.name or "workspace", "format_version": FORMAT_VERSION}).encode(
                    errors="replace"
                ),
            )
        workspace = cls(root)
        workspace.records.read()  # which refuses a newer format
        for name in ("specs", "rubrics", "policies", "cards", "records"):
            make_folder(root / name)
        for kind in ("spec", "rubric", "policy", "card", "round", "reward"):
            schema = f"{kind}.schema.json"
            write_file(root / "schemas" / schema, files("specaudit_schemas").joinpath(schema).read_bytes())
        for name, text in _FIRST_FILES.items():
            if not (root / name).exists() and not (
                name.startswith("policies") and any((root / "policies").iterdir())
            ):
                write_file(root / name, text.encode())
        for name, line in _GIT_LINES:
            workspace.add_line(name, line)
        return workspace

    @contextmanager
    def writing(self) -> Iterator[None]:
        """For a short step that reads and then writes.

        Other writers wait their turn, and readers never do.
        """
        held, self._turn.held = getattr(self._turn, "held", False), True
        try:
            with nullcontext() if held else alone(self.records.folder, PATIENCE):
                yield
        finally:
            self._turn.held = held

    def add_version(self, entry: AnyEntry) -> AnyEntry:
        """Refuses if another writer has taken its place since it was numbered."""
        with self.writing():
            for other in self.ledger().versions(entry.kind, entry.id, Entry):
                if other.version == entry.version or (
                    isinstance(entry, PolicyVersion)
                    and isinstance(other, PolicyVersion)
                    and other.parent == entry.parent
                ):
                    raise SpecauditError(
                        f"someone else has just added {other.name}", hint="Nothing was changed. Try again."
                    )
            return self.records.add(entry)

    def add_line(self, name: str, line: str) -> None:
        """To one of the workspace's text files, unless it is there."""
        with self.writing():
            present = read_text(self.root / name, "file") if (self.root / name).exists() else ""
            if line not in present.splitlines():
                lines = [*filter(None, [present.removesuffix("\n")]), line, ""]
                write_file(self.root / name, "\n".join(lines).encode())

    @classmethod
    def around(cls, path: FilePath) -> "Workspace | None":
        """The workspace that holds a file or folder, if any does."""
        start = Path(os.path.abspath(path))  # noqa: PTH100
        return next((cls(folder) for folder in (start, *start.parents) if (folder / MARKER).is_file()), None)

    @classmethod
    def find(cls, path: FilePath = ".") -> "Workspace":
        if workspace := cls.around(path):
            return workspace
        raise SpecauditError(
            "this needs a workspace, and there is none here or above",
            place=str(Path(path).absolute()),
            hint="Make one with `specaudit init`.",
        )

    def folder_of(self, kind: Kind) -> Path:
        return self.root / f"{kind}s"

    def round_folder(self, opened: Entry) -> Path:
        return self.root / "rounds" / f"{slug(opened.id, (), 'round')}-{opened.digest[:8]}"

    def schema_line(self, kind: Kind, path: Path) -> str:
        """The comment by which an editor finds the schema of the draft at `path`."""
        schema = os.path.relpath(self.root / "schemas" / f"{kind}.schema.json", path.absolute().parent)
        return f"# yaml-language-server: $schema={Path(schema).as_posix()}\n"

    def ledger(self) -> Ledger:
        """Every record as it is now. Raises if any is broken."""
        return self.records.read().whole()

    def history(self, kind: Kind, name: str | None = None) -> list[Version]:
        """The published versions of one spec or rubric, or of all, the highest first."""
        ledger = self.ledger()
        return [
            one
            for each in ledger.ids(kind)
            if name in (None, each)
            for one in ledger.versions(kind, each, Version)
        ]

    def version(self, kind: Kind, name: str, wanted: str = "latest") -> Version:
        """By its number, by the start of its digest, or `latest`."""
        return self.ledger().published(kind, f"{name}@{wanted}")
