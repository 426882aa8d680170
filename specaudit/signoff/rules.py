"""When a dataset or a reward holds an approval.

These rules do no I/O, and everything that shows a standing asks them.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from specaudit.signoff.signers import Signers
from specaudit.signoff.sshsig import verifies
from specaudit.spec.changes import version_numbers
from specaudit.spec.entries import DatasetVersion, Gated, PolicyVersion, RunEntry
from specaudit.spec.statements import SignOff, Waiver
from specaudit.spec.versions import Version
from specaudit.spec.wording import counted, listed
from specaudit.store.ledger import Ledger

State = Literal["approved", "pending", "expired", "stale", "unsigned", "refused", "revoked", "broken"]
_VETOES: dict[str, State] = {"revoke": "revoked", "refuse": "refused"}
_BEST_FIRST: list[State] = ["approved", "pending", "expired", "stale", "unsigned"]


@dataclass(frozen=True)
class Standing:
    state: State
    why: str
    run: RunEntry | None = None
    submission: SignOff | None = None
    approvals: list[SignOff] = field(default_factory=list)
    """Those that count."""

    @property
    def waivers(self) -> list[Waiver]:
        return [waiver for approval in self.approvals for waiver in approval.decision.waivers]


def subjects_of(dataset: Gated, run: RunEntry | None, *, sources: bool) -> dict[str, str]:
    """What a decision on a dataset is signed over."""
    named = {f"table/{name}": digest for name, digest in dataset.tables.items()}
    named |= dataset.sources() if sources else {}
    return (
        named
        | {dataset.kind: dataset.digest}
        | dataset.basis()
        | ({"policy": run.policy, "run": run.digest} if run else {})
    )


def is_signed(signoff: SignOff) -> bool:
    return signoff.signature is not None and verifies(
        signoff.signature, signoff.content, signoff.decision.key
    )


class Approvals:
    def __init__(
        self,
        ledger: Ledger,
        signers: Signers,
        *,
        now: datetime | None = None,
        damage: Callable[[Gated, RunEntry], str] = lambda *_: "",
    ) -> None:
        """`damage` says which of the files behind an approval has been altered, if any has."""
        self._ledger, self._signers, self._now, self._damage = (
            ledger,
            signers,
            now or datetime.now(UTC),
            damage,
        )
        self._has_revocations = any(one.decision.action == "revoke" for one in ledger.all(SignOff))
        self._by_data: dict[frozenset[str], list[SignOff]] = defaultdict(list)
        for signoff in ledger.all(SignOff):
            for data in {signoff.data("table/"), signoff.data("source/")} - {frozenset()}:
                self._by_data[data].append(signoff)

    def about(self, dataset: Gated) -> list[SignOff]:
        """Every decision on the same bytes, under whatever name they were added, the oldest first."""
        data = frozenset(dataset.tables.values()), frozenset(dataset.sources().values())
        return sorted(
            {one.digest: one for key in data for one in self._by_data.get(key, ())}.values(),
            key=lambda one: one.time,
        )

    def is_trusted(self, signoff: SignOff) -> bool:
        """No clock is trusted, so a key must be valid now to say yes. Its no stands after it expires."""
        decision = signoff.decision
        at = self._now if decision.action in ("submit", "approve") else None
        return is_signed(signoff) and self._signers.lists(decision.signer, decision.key, at)

    def in_force(self, dataset: Gated) -> list[SignOff]:
        """The trusted decisions that their own signers have not replaced."""
        trusted = list(filter(self.is_trusted, self.about(dataset)))
        replaced = {(digest, one.decision.signer) for one in trusted for digest in one.decision.supersedes}
        return [one for one in trusted if (one.digest, one.decision.signer) not in replaced]

    def revoked_origins(self, dataset: Gated, *, earlier: bool = False) -> dict[str, str]:
        """By its digest, each revocation of what the data was derived from, or of an `earlier` version."""
        origins: list[Gated] = (
            [*self._ledger.ancestry(dataset)[1:]] if isinstance(dataset, DatasetVersion) else []
        )
        if earlier:
            versions = self._ledger.versions(dataset.kind, dataset.id, Gated)
            origins += [
                one for one in versions if version_numbers(one.version) < version_numbers(dataset.version)
            ]
        return {
            one.digest: f"{origin.name}, which it comes from, was revoked by {one.decision.signer}: "
            f"{one.decision.message.removesuffix('.')}."
            for origin in origins
            for one in (self.in_force(origin) if self._has_revocations else ())
            if one.decision.action == "revoke"
        }

    def standing(
        self, dataset: Gated, *, policies: Collection[str] | None = None, source: bool = False
    ) -> Standing:
        """`policies` are accepted in place of the latest. With `source`, the source files must be signed."""
        if forged := next((one for one in self.about(dataset) if not is_signed(one)), None):
            return Standing(
                "broken",
                f"The signature of {forged.digest[:12]} ({forged.name}) is "
                f"{'not valid' if forged.signature is not None else 'gone'}.",
            )
        decisions = self.in_force(dataset)
        for action, state in _VETOES.items():
            if veto := next((one for one in reversed(decisions) if one.decision.action == action), None):
                run = self._ledger.maybe(veto.subjects.get("run"), RunEntry)
                return Standing(state, f"{veto.name} on {veto.time[:10]}: {veto.decision.message}", run)
        if tombstone := self._ledger.erasure(dataset):
            return Standing(
                "stale",
                f"An annotator withdrew, so its data was erased on {tombstone.time[:10]} "
                f"by {tombstone.decision.signer}.",
            )
        submissions = [
            one
            for one in reversed(decisions)
            if one.decision.action == "submit" and one.subject == dataset.digest
        ]
        found = [self._of_submission(dataset, one, decisions, policies, source) for one in submissions]
        strangers = sorted({one.decision.signer for one in self.about(dataset) if not self.is_trusted(one)})
        note = (
            f" Signatures by {listed(strangers)} do not count: their keys are not among the signers."
            * bool(strangers)
        )
        best = min(
            found,
            key=lambda one: _BEST_FIRST.index(one.state),
            default=Standing(
                "unsigned", "No trusted signer has submitted it." if note else "It has not been submitted."
            ),
        )
        return (
            best
            if best.state == "approved"
            else Standing(best.state, best.why + note, best.run, best.submission, best.approvals)
        )

    def _of_submission(
        self,
        dataset: Gated,
        submission: SignOff,
        decisions: list[SignOff],
        policies: Collection[str] | None,
        source: bool,
    ) -> Standing:
        ledger = self._ledger
        run = ledger.maybe(submission.subjects.get("run"), RunEntry)
        policy = ledger.maybe(run.policy if run else None, PolicyVersion)
        if (
            run is None
            or policy is None
            or run.dataset != dataset.digest
            or any(not ledger.maybe(one, Version) for one in dataset.basis().values())
        ):
            return Standing("stale", "A record that was signed is gone.", run, submission)
        signed = subjects_of(dataset, run, sources=source).items()
        approvals = [
            one
            for one in decisions
            if one.decision.action == "approve" and one.subjects.get("run") == run.digest
        ]
        counting = [
            one
            for one in approvals
            if signed <= one.subjects.items()
            and set(run.blockers()) <= {waiver.gate for waiver in one.decision.waivers}
        ]

        def standing(state: State, why: str) -> Standing:
            return Standing(state, why, run, submission, counting)

        if policies is not None and not {policy.digest, policy.content.as_used().digest} & set(policies):
            return standing(
                "stale", f"It was gated under the policy {policy.name}, not the one that is required."
            )
        if policies is None and not ledger.is_latest(policy):
            return standing("stale", f"The policy has changed since {policy.name}. Run the gates again.")
        if damaged := self._damage(dataset, run):
            return standing("stale", f"What was signed has changed: {damaged}.")
        for digest, words in self.revoked_origins(dataset).items():
            if any(digest not in one.decision.despite for one in counting):
                return standing("stale", f"{words} Review it again.")
        for waiver in (waiver for one in approvals for waiver in one.decision.waivers):
            if waiver.expires < self._now.date():
                return standing("expired", f"The waiver of {waiver.gate} expired on {waiver.expires}.")
        submitters = [
            one for one in decisions if one.decision.action == "submit" and one.subject == dataset.digest
        ]
        people = self._signers.people(
            [(one.decision.signer, one.decision.key) for one in (*counting, *submitters)]
        )
        approvers, needed = set(people[: len(counting)]), policy.content.signers
        if len(approvers) < needed:
            uncovered = (
                " An approval that was signed without the source files covers "
                "only the stored tables and their exports. "
                "Its signer can put them back with `dataset restore`, and approve again."
            ) * (source and len(counting) < len(approvals))
            return standing(
                "pending",
                f"{submission.name}. It has {len(approvers)} of the "
                f"{counted(needed, 'approval')} that it needs.{uncovered}",
            )
        if approvers <= set(people[len(counting) :]):
            return standing("pending", "Only its submitter has approved it. Someone else must too.")
        waived = sorted({waiver.gate for one in counting for waiver in one.decision.waivers})
        return standing(
            "approved",
            f"Approved by {listed(sorted({one.decision.signer for one in counting}))}"
            + f", with a waiver of {listed(waived)}" * bool(waived)
            + ", on the stored tables alone: the source files were not checked"
            * all(one.decision.tables_only for one in counting)
            + ".",
        )
