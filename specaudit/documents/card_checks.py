"""The parts of a Data Card for auditors: gates, waivers, signatures, and the map to the EU AI Act."""

from collections.abc import Iterator
from dataclasses import replace

from specaudit.documents.blocks import Badge, Block, Heading, Table, Text
from specaudit.documents.card_facts import CardFacts, anonymous
from specaudit.documents.charts import charts
from specaudit.signoff.sshsig import NAMESPACE, fingerprint
from specaudit.spec.card import ANSWERS, THEMES
from specaudit.spec.entries import REJECTED_ROWS
from specaudit.spec.wording import gate_title, listed

# What each point of Regulation (EU) 2024/1689 is about, and the themes that bear on it.
_AI_ACT = {
    "Article 10(2)(a)": ("Design choices", [5, 11]),
    "Article 10(2)(b)": ("Collection, origin and first purpose", [7, 8]),
    "Article 10(2)(c)": ("Labelling, cleaning and other preparation", [10, 11]),
    "Article 10(2)(d)": ("Assumptions about what the data measures", [5, 15]),
    "Article 10(2)(e)": ("Whether there is enough suitable data", [3, 13]),
    "Article 10(2)(f)": (
        "Examination for bias. The gates find surface and order bias, not discrimination",
        [8, 12],
    ),
    "Article 10(2)(g)": ("Measures against bias", [10, 12]),
    "Article 10(2)(h)": ("Gaps, and how to close them", [12]),
    "Annex IV 2(a)": ("Development steps and earlier models", [7, 14]),
    "Annex IV 2(b)": ("Design and what is optimised for", [5, 11]),
    "Annex IV 2(c)": ("System architecture and computing", []),
    "Annex IV 2(d)": ("Datasheets: provenance, selection, labelling and cleaning", [3, 7, 10, 11, 13]),
    "Annex IV 2(e)": ("Human oversight of the system", []),
    "Annex IV 2(f)": ("Planned changes to the system", []),
    "Annex IV 2(g)": ("Validation and test data, metrics and signed reports", [3, 12, 14]),
    "Annex IV 2(h)": ("Cybersecurity", []),
}


def gates(facts: CardFacts) -> Iterator[Block]:
    if entry := facts.entry:
        until = {waiver.gate: f" Waived until {waiver.expires}." for waiver in facts.standing.waivers}
        rows: list[list[str | Badge]] = [
            [gate_title(name), Badge(gate.status), anonymous(gate.summary) + until.get(name, "")]
            for name, gate in entry.gates.items()
        ]
        if unread := entry.blockers().get(REJECTED_ROWS):
            rows.append(["Reading", Badge("incomplete"), unread + until.get(REJECTED_ROWS, "")])
        yield Heading("Gates", 4)
        yield Table([], [13, 17, 70], rows)


def checks(facts: CardFacts) -> Iterator[Block]:
    if facts.run and facts.entry:
        unrun = (
            f" Not run: {listed(facts.run.gates_not_run, 20)}."
            if facts.run.gates_not_run
            else " Every gate was run."
        )
        yield Text(
            f"Run on {facts.entry.time[:10]} by specaudit {facts.run.tool_version}, "
            f"under the policy {facts.run.policy.name}@{facts.run.policy.version}.{unrun} "
            "Intervals are 95%, clustered by prompt."
        )
        yield from gates(facts)
        for name, gate in facts.run.gates.items():
            for chart in (one for one in charts(gate) if one.kind in ("overall", "counts")):
                if pinned := [row for row in chart.rows if row.is_for_signers]:
                    yield replace(
                        chart, title=f"{gate_title(name)}: {chart.title.lower()}", caption="", rows=pinned
                    )
    else:
        yield Text("The gates have not been run on this version.")
    yield Heading("Waivers", 3)
    waivers: list[list[str | Badge]] = [
        [waiver.gate, waiver.reason, waiver.scope, f"{waiver.expires}", one.decision.signer]
        for one in facts.standing.approvals
        for waiver in one.decision.waivers
    ]
    yield (
        Table(["Of", "Reason", "Scope", "Last day", "Signer"], [13, 32, 22, 13, 20], waivers)
        if waivers
        else Text("None.")
    )
    yield Heading("Limits loosened after a run that did not pass", 3)
    yield from map(Text, facts.loosened or ["None."])
    yield Heading("Signatures", 3)
    rows: list[list[str | Badge]] = [
        [
            Badge(status),
            f"{one.name}, {one.time[:10]}" + f"\n{one.decision.message}" * bool(one.decision.message),
            f"{fingerprint(one.decision.key)}\nStatement {one.digest[:32]}…",
        ]
        for one, status in facts.signoffs
    ]
    yield Table([], [13, 29, 58], rows) if rows else Text("None.")
    if rows:
        yield Text(
            "Each is an in-toto Statement in the workspace's records, with an SSH signature in the "
            f"namespace “{NAMESPACE}”. Dates are as the signers gave them. "
            "This card is not itself signed, and cannot show a later revocation.",
            quiet=True,
        )
    yield Heading("Beyond the gates", 3)


def appendix(facts: CardFacts) -> Iterator[Block]:
    yield Heading("Appendix: where to look for the EU AI Act", 1)
    yield Text(
        "This table points to the parts of this card that bear on Article 10(2) and on point 2 of "
        "Annex IV of Regulation (EU) 2024/1689. It makes no claim that the data, or any system, complies."
    )
    themes, rows = list(THEMES.items()), list[list[str | Badge]]()
    for point, (topic, numbers) in _AI_ACT.items():
        gaps = [
            ANSWERS[name].lower()
            for at in numbers
            for name in themes[at - 1][1]
            if not getattr(facts.answers, name)
        ]
        where = "; ".join(f"{at}. {themes[at - 1][0]}" for at in numbers) or "Outside a data card"
        rows.append([point, topic, where, listed(gaps, 4).capitalize() or "–"])
    yield Table(["Provision", "About", "In this card", "Still unanswered there"], [16, 28, 30, 26], rows)
