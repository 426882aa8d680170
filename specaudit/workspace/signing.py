"""Submitting, approving, refusing and revoking. Each decision is a signed record."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from specaudit.errors import Mismatch, SpecauditError
from specaudit.signoff.keys import Key
from specaudit.signoff.rules import subjects_of
from specaudit.signoff.sshsig import verifies
from specaudit.spec.entries import Gated, PolicyVersion, RunEntry
from specaudit.spec.problems import choose
from specaudit.spec.statements import Decision, SignOff, Statement, Subject, Waiver
from specaudit.spec.wording import listed
from specaudit.store.records import encoded
from specaudit.work import Progress, silent
from specaudit.workspace.folder import Workspace
from specaudit.workspace.identities import signer_name
from specaudit.workspace.reviews import review
from specaudit.workspace.snapshot import Snapshot


def submit(
    workspace: Workspace, dataset: str, key: Key, *, message: str = "", name: str | None = None
) -> SignOff:
    """Ask for approval of a dataset's latest run, or of the run that `dataset` names by its digest."""
    snapshot = Snapshot(workspace)
    run = snapshot.ledger.run(dataset)
    version = snapshot.ledger.get(run.dataset, Gated)
    _require_latest(snapshot, run)
    return sign(
        snapshot, key, name, subjects_of(version, run, sources=True), action="submit", message=message
    )


def approve(
    workspace: Workspace,
    dataset: str,
    key: Key,
    *,
    waivers: Sequence[Waiver] = (),
    message: str = "",
    name: str | None = None,
    seed: int | None = None,
    withdraw: bool = False,
    accept_loosened: bool = False,
    accept_revoked: bool = False,
    run: str | None = None,
    progress: Progress = silent,
) -> SignOff:
    """Run the gates again, and approve what was submitted, if it is still the `run` that you reviewed.

    `withdraw` takes back your own refusal or revocation.
    """
    signer = signer_name(workspace, key, name)
    seen, snapshot = review(workspace, dataset, seed=seed, progress=progress), Snapshot(workspace)
    if seen.submission is None:
        raise Mismatch(
            f"{seen.dataset.name} has not been submitted by a trusted signer", hint="Submit it first."
        )
    if run and not seen.run.digest.startswith(run):
        raise Mismatch(
            f"what is submitted now is {seen.run.name}, not the run that you reviewed",
            hint="Review it again.",
        )
    _require_latest(snapshot, seen.run)
    check_waivers(seen.run, waivers)
    if seen.loosened and not accept_loosened:
        raise Mismatch(
            "the policy was loosened after a run that did not pass",
            hint="\n".join([*seen.loosened, "To approve in the knowledge of this, add --accept-loosened."]),
        )
    if seen.revoked and not accept_revoked:
        raise Mismatch(
            "it comes from data that was revoked",
            hint="\n".join(
                [*seen.revoked.values(), "If that does not hold for this version, add --accept-revoked."]
            ),
        )
    own = [one for one in snapshot.approvals.in_force(seen.dataset) if one.decision.signer == signer]
    vetoes = [one for one in own if one.decision.action in ("refuse", "revoke")]
    if vetoes and not withdraw:
        raise Mismatch(
            f"your own decision stands against it ({vetoes[0].name})",
            hint="Add --withdraw to take that back.",
        )
    earlier = [
        one for one in own if one.decision.action == "approve" and one.subjects.get("run") == seen.run.digest
    ]
    return sign(
        snapshot,
        key,
        signer,
        subjects_of(seen.dataset, seen.run, sources=seen.covers_sources),
        action="approve",
        message=message,
        submission=seen.submission.digest,
        waivers=list(waivers),
        loosened=seen.loosened,
        despite=list(seen.revoked),
        sample_seed=seen.seed,
        tables_only=not seen.covers_sources,
        supersedes=[one.digest for one in (*vetoes, *earlier)],
    )


def refuse(workspace: Workspace, dataset: str, key: Key, *, message: str, name: str | None = None) -> SignOff:
    """It beats every approval of the same bytes, and needs no data to be here."""
    return _veto(workspace, dataset, key, name, "refuse", message)


def revoke(workspace: Workspace, dataset: str, key: Key, *, message: str, name: str | None = None) -> SignOff:
    """As `refuse`, for data that was approved."""
    return _veto(workspace, dataset, key, name, "revoke", message)


def _veto(
    workspace: Workspace, dataset: str, key: Key, name: str | None, action: str, message: str
) -> SignOff:
    if not message.strip():
        raise SpecauditError("this needs a reason", hint="Say why, for whoever meets it later.")
    snapshot = Snapshot(workspace)
    standing = snapshot.standing(version := snapshot.ledger.gated(dataset))
    subjects = subjects_of(version, standing.run or snapshot.current_run(version), sources=True)
    return sign(
        snapshot,
        key,
        name,
        subjects,
        action=action,
        message=message,
        submission=standing.submission and standing.submission.digest,
    )


def _require_latest(snapshot: Snapshot, run: RunEntry) -> None:
    if not snapshot.ledger.is_latest(policy := snapshot.ledger.get(run.policy, PolicyVersion)):
        raise Mismatch(
            f"{run.name} is under {policy.name}, which has been superseded",
            hint="Run the gates again, and submit that run.",
        )


def check_waivers(run: RunEntry, waivers: Sequence[Waiver]) -> None:
    blockers = run.blockers()
    for waiver in waivers:
        if waiver.gate not in blockers:
            raise SpecauditError(
                f"{waiver.gate} blocks nothing, so it needs no waiver", hint=choose(waiver.gate, blockers)
            )
        if not waiver.reason.strip() or not waiver.scope.strip():
            raise SpecauditError(
                f"the waiver of {waiver.gate} needs a reason and a scope",
                hint="Say why it is acceptable, and for which uses.",
            )
        if waiver.expires < datetime.now(UTC).date():
            raise SpecauditError(
                f"the waiver of {waiver.gate} has already expired", hint="Give a day that is still to come."
            )
    if left := [name for name in blockers if name not in {waiver.gate for waiver in waivers}]:
        lines = [f"{name}: {blockers[name]}" for name in left]
        raise Mismatch(
            f"approval is blocked by {listed(left, 10)}",
            hint="\n".join(
                [*lines, "Repair the data, refuse it, or waive each with a reason, a scope and an expiry."]
            ),
        )


def sign(snapshot: Snapshot, key: Key, name: str | None, subjects: dict[str, str], **fields: Any) -> SignOff:
    workspace = snapshot.workspace
    decision = Decision(signer=signer_name(workspace, key, name), key=key.public, **fields)
    content = encoded(
        Statement(
            subject=[Subject(name=one, digest={"sha256": digest}) for one, digest in subjects.items()],
            predicate=decision,
        )
    )
    if not verifies(signature := key.sign(content), content, key.public):
        raise SpecauditError("the key made a signature that does not verify", hint="Use another key.")
    return SignOff(workspace.records.add_signed(content, signature), decision, subjects, content, signature)
