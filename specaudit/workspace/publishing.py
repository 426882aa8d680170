"""Turns a draft into an immutable version."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from specaudit.errors import SpecauditError
from specaudit.spec.changes import Diff, version_numbers
from specaudit.spec.parts import VERSION
from specaudit.spec.rubric.model import Rubric
from specaudit.spec.versions import Version
from specaudit.store.git import git
from specaudit.workspace.drafts import DraftFile
from specaudit.workspace.editions import Edition
from specaudit.workspace.folder import Workspace


@dataclass(frozen=True)
class Plan:
    """What publishing would do."""

    edition: Edition
    """The draft, with a rubric bound to a published spec."""
    parent: Version | None
    diff: Diff | None
    version: str

    @property
    def caution(self) -> str:
        """For a rubric that stays on an earlier version of its spec."""
        spec, workspace = self.edition.spec, self.edition.workspace
        if not (spec and spec.published and workspace) or workspace.ledger().is_latest(spec.published):
            return ""
        newest = workspace.history("spec", spec.published.id)[0].version
        return (
            f"It stays on version {spec.published.version} of its spec. To use {newest}, "
            "change its version of the spec."
        )


def plan_publishing(edition: Edition) -> Plan:
    """Raises if the draft cannot be published."""
    workspace, model = edition.workspace or Workspace.find(edition.draft.name), edition.as_versioned()
    if isinstance(model, Rubric) and not model.spec_version and edition.spec:
        latest = workspace.version("spec", model.spec)
        if edition.spec.changes_since(Edition.of(latest, workspace)).changes:
            hint = f"Publish the spec first, or set spec_version to {latest.version}."
            raise SpecauditError(
                f"the rubric follows the draft of {model.spec}, which has unpublished changes", hint=hint
            )
        edition = replace(edition, draft=edition.draft.set("spec_version", latest.version))
    elif isinstance(model, Rubric) and model.spec_version == "latest" and edition.spec:
        edition = replace(edition, draft=edition.draft.set("spec_version", edition.spec.model.version))
    edition.check()
    typed = ".".join(map(str, version_numbers(model.version or "1")))
    if (old := edition.latest()) is None or old.published is None:
        return Plan(edition, None, None, typed)
    diff = edition.changes_since(old)
    # After a merge, two versions can share a number. A new one is then the way out, even with no change.
    is_shared = sum(one.version == old.published.version for one in edition.history()) > 1
    if not diff.changes and not is_shared:
        raise SpecauditError(
            f"nothing has changed since version {old.published.version}",
            place=edition.draft.name,
            hint="Edit the draft first. Comments and layout are not changes.",
        )
    major, minor, patch = version_numbers(old.published.version)
    offers = [typed, diff.suggested_version or typed, f"{major}.{minor}.{patch + 1}"]
    return Plan(edition, old.published, diff, max(offers, key=version_numbers))


def publish(file: DraftFile, *, author: str, message: str, version: str | None = None) -> Version:
    """Save the draft with its new number, and record it."""
    plan = plan_publishing(file.edition)
    workspace, number = (
        file.workspace or Workspace.find(file.path),
        (version or plan.version).strip().removeprefix("v"),
    )
    if not author.strip() or not message.strip():
        raise SpecauditError("a version needs an author and a message", hint="Say who publishes it, and why.")
    if not re.fullmatch(VERSION, number):
        raise SpecauditError(
            f"“{number[:20]}” is not a version number", hint=f"Write one such as {plan.version}."
        )
    if plan.parent and version_numbers(number) <= version_numbers(plan.parent.version):
        raise SpecauditError(
            f"version {number} is not above the latest, {plan.parent.version}",
            hint=f"Use {plan.version} or higher.",
        )
    least = plan.diff.suggested_version if plan.diff else None
    if plan.diff and least and version_numbers(number) < version_numbers(least):
        raise SpecauditError(
            f"version {number} understates a change that {plan.diff.consequence}",
            hint=f"Use {least} or higher.",
        )
    number = ".".join(map(str, version_numbers(number)))
    before, draft, spec = file.draft, plan.edition.draft.set("version", number), plan.edition.spec
    record = Version(
        kind="rubric" if spec else "spec",
        id=draft.model.id,
        version=number,
        author=author.strip(),
        message=message.strip(),
        parent=plan.parent.digest if plan.parent else None,
        spec=spec.published.digest if spec and spec.published else None,
        bump=plan.diff.bump if plan.diff else None,
        content=replace(plan.edition, draft=draft).as_versioned(),
        source=draft.text,
    )
    file.draft = draft
    try:
        file.save()
    except SpecauditError:
        file.draft = before
        raise
    return workspace.add_version(record)


def git_author(workspace: Workspace | None) -> str:
    """The name that git would give a commit here, or nothing."""
    return (git(workspace.root if workspace else Path(), "config", "user.name") or "").strip()
