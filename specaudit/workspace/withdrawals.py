"""Erases one annotator's votes from every version, and leaves a signed tombstone.

Records cannot change, so each version that held the votes is followed by one without them, such as 2.1 for 2.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from specaudit.errors import Absent, SpecauditError
from specaudit.formats.editing import NothingLeft
from specaudit.signoff.keys import Key
from specaudit.spec.changes import version_numbers
from specaudit.spec.entries import DatasetVersion, Edit, Repair
from specaudit.spec.statements import ERASED, SignOff
from specaudit.spec.wording import counted, listed
from specaudit.store.blobs import digest_of
from specaudit.store.files import explained
from specaudit.store.secrets import is_pseudonym, name_key
from specaudit.work import Progress, silent, stage
from specaudit.workspace.datasets import add_edited, pseudonym
from specaudit.workspace.folder import Workspace
from specaudit.workspace.identities import signer_name
from specaudit.workspace.signing import sign
from specaudit.workspace.snapshot import Snapshot


@dataclass(frozen=True)
class Withdrawal:
    """What withdrawing would do. Making one changes nothing."""

    workspace: Workspace
    annotator: str
    spelled: str
    votes: dict[str, int]
    """By the digest of each version that holds the annotator."""
    versions: list[DatasetVersion]
    approved: list[str]
    journals: list[Path]
    """Their files in rounds."""

    @property
    def consequences(self) -> list[str]:
        held = listed(
            [f"{one.name} ({counted(self.votes[one.digest], 'vote')})" for one in self.versions], 20
        )
        rounds = sorted({f"rounds/{path.parent.name}" for path in self.journals})
        sources = len({file.sha256 for one in self.versions for file in one.files})
        return [
            (
                f"The votes of {self.annotator} are erased for good from "
                f"{listed([*filter(None, [held]), *rounds])}."
            ),
            *["Each version is followed by one that has everyone else's votes, and no approval."]
            * bool(held),
            *[f"The approvals of {listed(self.approved, 20)} become stale."] * bool(self.approved),
            *[
                f"The workspace's copies of {counted(sources, 'source file')} are erased whole, "
                "with any column that the tables do not keep."
            ]
            * bool(sources),
            "If they also voted under an address or an id, withdraw that too.",
            "Out of reach: your own originals, exports, bundles, other clones and git's history. "
            "Past runs keep their counts under the pseudonym.",
        ]

    def carry_out(
        self, key: Key, *, message: str = "", name: str | None = None, progress: Progress = silent
    ) -> SignOff:
        """If it is cut short, doing it again finishes it."""
        workspace, signer = self.workspace, signer_name(self.workspace, key, name)
        for done, old in enumerate(self.versions):
            self._follow(
                old, signer, stage(progress, done / len(self.versions), (done + 1) / len(self.versions))
            )
        snapshot = Snapshot(workspace)
        staying = [
            one
            for one in snapshot.ledger.all(DatasetVersion)
            if one.digest not in self.votes and not snapshot.ledger.erasure(one)
        ]
        shared = {workspace.data.table(one.tables["comparisons"]) for one in staying}
        shared |= {
            workspace.data.source(file.sha256)
            for one in staying
            for file in one.files
            if file.layout == "recipe"
        }
        erased = sorted({path for one in self.versions for path in workspace.data.files(one)} - shared)
        subjects = {f"{ERASED}{at}": path.stem for at, path in enumerate(erased, 1)}
        subjects |= {f"version/{at}": one.digest for at, one in enumerate(self.versions, 1)}
        subjects |= {f"journal/{at}": digest_of(path) for at, path in enumerate(self.journals, 1)}
        theirs = r"[\W_]*".join(map(re.escape, name_key(self.spelled).split()))
        words = re.sub(rf"(?i)\b{theirs}\b", self.annotator, message.strip()) or "At the annotator's request."
        tombstone = sign(
            snapshot, key, signer, subjects, action="withdraw", message=words, annotator=self.annotator
        )
        for path in (*erased, *self.journals):
            with explained(path, "erase this file", "Check its permissions, and withdraw again."):
                path.unlink(missing_ok=True)
        workspace.data.sweep()
        return tombstone

    def _follow(self, old: DatasetVersion, author: str, progress: Progress) -> None:
        versions = self.workspace.ledger().versions("dataset", old.id, DatasetVersion)
        step, major = f"withdraw {self.annotator}", version_numbers(old.version)[0]
        if any(one.derived_from == old.digest and one.repair and one.repair.step == step for one in versions):
            return
        minor = max(number[1] for one in versions if (number := version_numbers(one.version))[0] == major)
        repair = Repair(
            step=step,
            title="Erase the votes of an annotator who withdrew",
            edit=Edit(set_aside=self.annotator, forget=True),
            pairs=old.profile.comparisons,
        )
        try:
            add_edited(self.workspace, old, repair, f"{major}.{minor + 1}", author, progress)
        except (NothingLeft, Absent):
            return  # the votes were all theirs, or an earlier try erased them


def plan_withdrawal(workspace: Workspace, annotator: str) -> Withdrawal:
    """`annotator` is a pseudonym, or a name as the source files spell it."""
    alias = annotator if is_pseudonym(annotator) else pseudonym(workspace, annotator)
    snapshot, votes = Snapshot(workspace), dict[str, int]()
    for version in snapshot.ledger.all(DatasetVersion):
        if tombstone := snapshot.ledger.erasure(version):
            left = any(
                path.exists() and path.stem in tombstone.data(ERASED)
                for path in workspace.data.files(version)
            )
            votes |= {version.digest: 0} if left and tombstone.decision.annotator == alias else {}
        elif alias in version.pseudonyms:
            judges = pq.read_table(workspace.data.tables(version)["judgments"], columns=["judge"])["judge"]
            votes[version.digest] = pc.sum(pc.equal(judges, alias).cast(pa.int64())).as_py() or 0
    journals = sorted(workspace.root.glob(f"rounds/*/{alias}.*.jsonl"))
    if not votes and not journals:
        hint = "Give the name as the source files have it, or its pseudonym."
        if alias in snapshot.ledger.withdrawn():
            raise SpecauditError(
                f"{alias} has already been withdrawn", hint="Nothing of theirs is left here."
            )
        raise SpecauditError(f"no dataset here has anything by {annotator}", hint=hint)
    versions = [snapshot.ledger.get(digest, DatasetVersion) for digest in votes]
    approved = [one.name for one in versions if snapshot.standing(one).state == "approved"]
    return Withdrawal(workspace, alias, annotator, votes, versions, approved, journals)
