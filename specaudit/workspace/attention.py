"""What in a workspace needs someone's attention, the gravest first."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Literal

from specaudit.records import Record
from specaudit.spec.entries import DatasetVersion, Gated, ModelVersion
from specaudit.spec.rounds import RoundEntry
from specaudit.spec.statements import read_day
from specaudit.spec.wording import WORDS, counted, listed
from specaudit.workspace.policies import unpublished_policies
from specaudit.workspace.snapshot import Snapshot

WARNING_DAYS = 30
Step = Literal["datasets", "gates", "signoff", "lineage", "collect", "rewards"]


class Concern(Record):
    status: str
    title: str
    detail: str
    about: str | None
    """A record's digest."""
    step: Step
    """Where it is dealt with."""


def attention(snapshot: Snapshot) -> list[Concern]:
    """Only the latest version of each dataset and model is asked about."""
    ledger, nodes = snapshot.ledger, snapshot.graph.nodes
    concerns = [
        one
        for dataset in ledger.all(Gated)
        if ledger.is_latest(dataset)
        for one in _of_dataset(snapshot, dataset)
    ]
    if gone := snapshot.vanished:
        detail = "One may be a revocation. `specaudit verify` names them; restore them from git."
        title = f"{counted(len(gone), 'committed file')} of the records went missing"
        concerns.append(Concern(status="broken", title=title, detail=detail, about=None, step="lineage"))
    for model in filter(ledger.is_latest, ledger.all(ModelVersion)):
        node = nodes[model.digest]
        titles = {
            "at_risk": "rests on data that failed or is not approved",
            "untested": "has not been tested on the spec's examples",
            "deviates": "fails some of the spec's examples",
        }
        if node.status in titles:
            concerns.append(
                Concern(
                    status=node.status,
                    title=f"{model.name} {titles[node.status]}",
                    detail=node.detail,
                    about=model.digest,
                    step="lineage",
                )
            )
    for name, rubric, latest, effect, digest in snapshot.outdated():
        if effect not in ("editorial", "no change") and ledger.is_latest(ledger.get(digest, DatasetVersion)):
            concerns.append(
                Concern(
                    status="stale",
                    title=f"{name} was labelled under an outdated rubric",
                    detail=f"From {rubric} to {latest}, the change {effect}.",
                    about=digest,
                    step="lineage",
                )
            )
    for opened in ledger.all(RoundEntry):
        has_votes = any(snapshot.workspace.round_folder(opened).glob("annotator-*"))
        if has_votes and read_day(opened.people.retention) < datetime.now(UTC).date():
            title = f"The votes of {opened.name} were to be kept only until {opened.people.retention}"
            detail = "Withdraw its annotators, or get their consent to keep them."
            concerns.append(
                Concern(status="stale", title=title, detail=detail, about=opened.digest, step="collect")
            )
    for path in unpublished_policies(snapshot.workspace, ledger):
        concerns.append(
            Concern(
                status="note",
                title=f"policies/{path.name} has changes that are not in force",
                detail="Runs use the published policy. Give the file a new version, and publish it.",
                about=None,
                step="datasets",
            )
        )
    grave = ("broken", "at_risk", "revoked", "expired", "refused", "fail", "deviates")
    return sorted(concerns, key=lambda one: grave.index(one.status) if one.status in grave else len(grave))


def headline(snapshot: Snapshot, concerns: Sequence[Concern]) -> str:
    if concerns:
        return f"{counted(len(concerns), 'thing')} {'needs' if len(concerns) == 1 else 'need'} attention"
    return "Nothing needs attention" if snapshot.ledger.all(Gated) else "No dataset has been added yet"


def _of_dataset(snapshot: Snapshot, dataset: Gated) -> Iterator[Concern]:
    standing, run, name = snapshot.standing(dataset), snapshot.current_run(dataset), dataset.name

    def concern(status: str, title: str, detail: str, step: Step = "signoff") -> Concern:
        step = "rewards" if step == "datasets" and dataset.kind == "reward" else step
        return Concern(status=status, title=title, detail=detail, about=dataset.digest, step=step)

    if not all(snapshot.workspace.data.table(digest).is_file() for digest in dataset.tables.values()):
        yield concern(
            "incomplete",
            f"The data of {name} is not here",
            "Copy data/tables from whoever added it.",
            "datasets",
        )
    if standing.state == "approved":
        soon = datetime.now(UTC).date() + timedelta(WARNING_DAYS)
        if ending := [f"{one.gate} on {one.expires}" for one in standing.waivers if one.expires <= soon]:
            yield concern(
                "pending",
                f"A waiver on {name} expires soon",
                f"The approval ends with the waiver of {listed(ending)}.",
            )
    elif standing.state != "unsigned":
        yield concern(standing.state, f"{name}: {WORDS[standing.state].lower()}", standing.why)
    elif run is None:
        yield concern(
            "not_run",
            f"The gates have not been run on {name}",
            "Run them before anyone trains on it.",
            "datasets",
        )
    elif run.blockers():
        yield concern(
            "fail" if run.verdict == "fail" else "incomplete",
            f"{name} is held back by {listed(list(run.blockers()))}",
            f"{run.headline}.",
            "gates",
        )
    else:
        yield concern("unsigned", f"{name} passes, and is ready to submit", standing.why)
