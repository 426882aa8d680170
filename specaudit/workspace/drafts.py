"""Drafts on disk: opening, saving without overwriting anyone's change, and restoring."""

import os
import re
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from specaudit.errors import SpecauditError
from specaudit.spec.draft import Draft, Kind
from specaudit.spec.problems import Problem, choose
from specaudit.spec.recipe import is_recipe, recipe_problems
from specaudit.spec.reward_checks import definition_problems
from specaudit.spec.rounds import plan_problems
from specaudit.spec.wording import listed
from specaudit.store.files import (
    BYTE_ORDER_MARK,
    MAX_DOCUMENT_BYTES,
    FilePath,
    read_text,
    refuse_to_replace,
    write_file,
)
from specaudit.workspace.editions import Edition, drafts_in, drafts_named, guess_kind
from specaudit.workspace.folder import Workspace


class ChangedOnDisk(SpecauditError):
    """Saving would replace a change that someone else made."""


class DraftFile:
    """Edit by assigning to `draft`, then `save`."""

    def __init__(self, path: FilePath, kind: Kind | None = None, workspace: Workspace | None = None) -> None:
        """`kind` is for a file whose text does not say which it is."""
        self.path = Path(path)
        self.workspace = workspace or Workspace.around(self.path)
        self.saved: str | None = read_text(self.path, kind or "document")
        """What was on disk when it was last read or written."""
        text = self.saved.removeprefix(BYTE_ORDER_MARK)
        if (kind := guess_kind(text, self.path) or kind) is None:
            raise SpecauditError(
                "this is neither a spec nor a rubric",
                place=f"{path}:1:1",
                hint="Start it with `kind: spec` or `kind: rubric`.",
            )
        self.draft = Draft(kind, text, str(path))

    @property
    def edition(self) -> Edition:
        folder = self.path.absolute().parent
        homes = [self.workspace.folder_of("spec")] if self.workspace else []
        return Edition(self.draft, self.workspace, (*homes, folder, folder.parent / "specs"))

    @property
    def is_modified(self) -> bool:
        return self.saved is None or self.draft.text != self.saved.removeprefix(BYTE_ORDER_MARK)

    def on_disk(self) -> str | None:
        return read_text(self.path, self.draft.kind) if self.path.exists() else None

    def save(self, *, overwrite: bool = False) -> None:
        with self.workspace.writing() if self.workspace else nullcontext():
            self._save(overwrite)

    def _save(self, overwrite: bool) -> None:
        text = BYTE_ORDER_MARK * (self.saved or "").startswith(BYTE_ORDER_MARK) + self.draft.text
        present = None if overwrite else self.on_disk()
        if present not in (None, self.saved, text):
            raise ChangedOnDisk(
                "the file has changed on disk since it was opened, so it was not saved",
                place=str(self.path),
                hint="Compare the two, then keep one.",
            )
        if len(content := text.encode()) > MAX_DOCUMENT_BYTES:
            raise SpecauditError(
                f"a draft is at most {MAX_DOCUMENT_BYTES >> 20} MB, so it was not saved",
                place=str(self.path),
                hint="Undo the last change.",
            )
        if present != text:
            write_file(self.path, content)
        self.saved = text


def create_draft(path: Path, kind: Kind, text: str, *, overwrite: bool = False) -> DraftFile:
    refuse_to_replace(path, overwrite or (path.is_file() and read_text(path, kind) == text))
    write_file(path, text.encode())
    return DraftFile(path, kind)


def open_draft(reference: FilePath, kind: Kind | None = None) -> DraftFile:
    """By its path, or by its id in the current workspace."""
    path = Path(reference)
    if (
        path.is_file()
        or len(path.parts) > 1
        or path.suffix in (".yaml", ".yml")
        or kind is None
        or not (workspace := Workspace.around("."))
    ):
        return DraftFile(path, kind)
    if (found := _draft_with_id(workspace, kind, str(reference))) is None:
        ids = [draft.model.id for _, draft in drafts_in([workspace.folder_of(kind)], kind)]
        hint = choose(str(reference), ids) if ids else f"Start one with `specaudit {kind} new`."
        raise SpecauditError(f"there is no {kind} with the id or path {reference}", hint=hint)
    return DraftFile(os.path.relpath(found[0]), kind, workspace)


def _draft_with_id(workspace: Workspace, kind: Kind, name: str) -> tuple[Path, Draft] | None:
    if len(found := drafts_named([workspace.folder_of(kind)], kind, name)) > 1:
        files = listed([path.name for path in found])
        raise SpecauditError(
            f"{files} have the same id, {name}", hint="Name the file, or give each an id of its own."
        )
    return next(iter(found.items()), None)


def load(reference: FilePath, kind: Kind | None = None) -> Edition:
    """A draft by its path or id, or a published version as `ID@VERSION` or `ID@latest`."""
    name, at, wanted = str(reference).rpartition("@")
    if not at or Path(reference).exists():
        return open_draft(reference, kind).edition
    workspace = Workspace.find()
    kind = kind or ("spec" if workspace.history("spec", name) else "rubric")
    return Edition.of(workspace.version(kind, name, wanted), workspace)


def restore(
    workspace: Workspace, kind: Kind, name: str, version: str, *, overwrite: bool = False
) -> DraftFile:
    """Make a published version the draft again. Unpublished work is replaced only with `overwrite`."""
    source, folder = workspace.version(kind, name, version).source, workspace.folder_of(kind)
    present = _draft_with_id(workspace, kind, name)
    if (
        present
        and not overwrite
        and all(one.source != present[1].text for one in workspace.history(kind, name))
    ):
        raise SpecauditError(
            "the draft has changes that were never published",
            place=str(present[0]),
            hint="Publish them first, or add --force to discard them.",
        )
    return create_draft(
        present[0] if present else folder / f"{name}.yaml", kind, source, overwrite=overwrite or bool(present)
    )


def validate(path: FilePath, beside: Sequence[FilePath] = ()) -> tuple[str, list[Problem]]:
    """What a file is (a spec, a rubric or a policy) and its problems. A rubric's spec may be in `beside`."""
    text = read_text(Path(path), "document").removeprefix(BYTE_ORDER_MARK)
    if re.search(r"(?im)^round\s*:", text):
        return "plan of a round", plan_problems(text, str(path))
    if re.search(r"(?im)^reward\s*:", text):
        return "reward", definition_problems(text, str(path))
    if is_recipe(text):
        return "recipe", recipe_problems(text, str(path))
    if not (kind := guess_kind(text, Path(path))):
        from specaudit.workspace.policies import policy_problems  # it loads the gates

        return "policy" if text.strip() else "file", policy_problems(text, str(path))
    edition = DraftFile(path, kind).edition
    return kind, Edition(edition.draft, edition.workspace, (*map(Path, beside), *edition.near)).problems()
