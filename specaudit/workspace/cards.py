"""Data Cards: the file of answers, and the documents that are made from it and the records."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from specaudit.documents.card_facts import CardFacts
from specaudit.errors import SpecauditError
from specaudit.lineage.pairs import NoSuchPair, PairTrace, trace_pair
from specaudit.spec.card import ANSWERS, THEMES, Card
from specaudit.spec.draft import Draft
from specaudit.spec.entries import DatasetVersion, ModelVersion
from specaudit.spec.parts import check_id
from specaudit.spec.statements import SignOff
from specaudit.spec.versions import Version
from specaudit.spec.yaml.writing import block
from specaudit.store.files import FilePath, refuse_to_replace, write_file
from specaudit.workspace.data_exports import votes_digest
from specaudit.workspace.drafts import DraftFile, create_draft
from specaudit.workspace.editions import Edition
from specaudit.workspace.folder import Workspace
from specaudit.workspace.reviews import loosened_limits
from specaudit.workspace.snapshot import Snapshot

MOST_EXAMPLES = 20


def _path(workspace: Workspace, dataset: DatasetVersion) -> Path:
    check_id(dataset.id)
    return workspace.folder_of("card") / f"{dataset.id}.yaml"


def _blank(dataset: DatasetVersion) -> str:
    questions = {name: Card.model_fields[name].description for name in ANSWERS}
    parts = [
        "\n".join(f"# {questions[name]}\n{name}:" for name in fields) for fields in THEMES.values() if fields
    ]
    return "\n".join(
        [block({"kind": "card", "id": dataset.id, "title": dataset.id}), *(f"{part}\n" for part in parts)]
    )


def open_card(workspace: Workspace, dataset: str) -> DraftFile:
    """The answers, which all versions of a dataset share. The first use writes the questions."""
    path = _path(workspace, version := workspace.ledger().dataset(dataset))
    return (
        DraftFile(path, "card", workspace)
        if path.exists()
        else create_draft(path, "card", workspace.schema_line("card", path) + _blank(version))
    )


def card_facts(workspace: Workspace, dataset: str) -> CardFacts:
    snapshot = Snapshot(workspace)
    ledger, version = snapshot.ledger, snapshot.ledger.dataset(dataset)
    path = _path(workspace, version)
    draft = DraftFile(path, "card", workspace).draft if path.exists() else Draft("card", _blank(version))
    Edition(draft).check()
    if not isinstance(card := draft.model, Card) or len(card.examples) > MOST_EXAMPLES:
        raise SpecauditError(
            f"this is not a card with at most {MOST_EXAMPLES} examples", place=str(path), hint="Correct it."
        )
    entry, graph = snapshot.current_run(version), snapshot.graph
    models = [one for one in ledger.all(ModelVersion) if version.digest in one.datasets]
    evidence = graph.with_evidence([version.digest]).nodes
    shown = {
        digest
        for digest, node in evidence.items()
        if node.kind != "run"
        and (
            node.kind != "signoff"
            or entry is None
            or ledger.get(digest, SignOff).subjects.get("run") == entry.digest
        )
    }
    shown |= {
        *graph.upstream(version.digest),
        *([entry.digest] if entry else []),
        *(one.digest for one in models[-3:]),
    }
    return CardFacts(
        answers=card,
        dataset=version,
        ancestry=ledger.ancestry(version),
        spec=ledger.maybe(version.spec, Version),
        rubric=ledger.maybe(version.rubric, Version),
        standing=snapshot.standing(version),
        entry=entry,
        run=workspace.records.result(entry) if entry else None,
        loosened=list(
            dict.fromkeys(
                [
                    *(loosened_limits(snapshot, version, entry) if entry else ()),
                    *(
                        change
                        for one in snapshot.standing(version).approvals
                        for change in one.decision.loosened
                    ),
                ]
            )
        ),
        revoked_origins=list(snapshot.approvals.revoked_origins(version, earlier=True).values()),
        signoffs=[(one, graph.nodes[one.digest].status) for one in snapshot.approvals.about(version)],
        models=models,
        graph=graph.only(shown),
        examples=list(_examples(snapshot, version, card.examples)),
    )


def _examples(snapshot: Snapshot, dataset: DatasetVersion, keys: list[str]) -> Iterator[PairTrace]:
    """Those that this version has."""
    for key in keys:
        with suppress(NoSuchPair):
            yield trace_pair(snapshot.ledger, dataset, snapshot.workspace.data.tables, key)


def quote_pair(workspace: Workspace, dataset: str, pair: str | int) -> PairTrace:
    """Choose a pair as an example on the card. It is kept by its key, which follows its text."""
    ledger, file = workspace.ledger(), open_card(workspace, dataset)
    traced = trace_pair(ledger, ledger.dataset(dataset), workspace.data.tables, str(pair))
    file.draft = file.draft.set(
        "examples", list(dict.fromkeys([*file.draft.get("examples", []), traced.key]))
    )
    file.save()
    return traced


def export_card(workspace: Workspace, dataset: str, out: FilePath, *, overwrite: bool = False) -> CardFacts:
    """By the file's ending: `.pdf`, `.html`, `.md` for Hugging Face, or `.json` for Croissant."""
    from specaudit.documents import card_exports, html, pdf  # slow to load
    from specaudit.documents.card import data_card

    path, facts = Path(out), card_facts(workspace, dataset)
    writers: dict[str, Callable[[], bytes]] = {
        ".pdf": lambda: pdf.render(data_card(facts)),
        ".html": lambda: html.render(data_card(facts)).encode(),
        ".md": lambda: card_exports.hub_card(facts).encode(),
        ".json": lambda: (
            json.dumps(card_exports.croissant(facts, *votes_digest(workspace, facts.dataset)), indent=1)
            + "\n"
        ).encode(),
    }
    if (writer := writers.get(path.suffix.lower())) is None:
        raise SpecauditError(
            "cannot tell which format to write",
            place=str(path),
            hint="End its name with .pdf, .html, .md (Hugging Face) or .json (Croissant).",
        )
    refuse_to_replace(path, overwrite)
    write_file(path, writer())
    return facts
