"""How figures and statuses are written, the same in the terminal, the reports and the window."""

import math
import re

from specaudit.records import Cell, DatasetSummary, Estimate, Format, Group, Limit, Listing, Place, Run, Unit

WORDS = {
    "pass": "Pass",
    "fail": "Fail",
    "incomplete": "Incomplete",
    "inconclusive": "Inconclusive",
    "no_evidence": "No evidence",
    "not_applicable": "Not applicable",
    "error": "Error",
    "note": "Note",
    "within": "Within",
    "beyond": "Beyond",
    "suspect": "Suspect",
    "undecided": "Undecided",
    "unlimited": "No limit",
    "unmeasured": "No data",
    "not_run": "Not run",
    "approved": "Approved",
    "pending": "Awaiting approval",
    "expired": "Waiver expired",
    "stale": "Stale",
    "unsigned": "Not submitted",
    "refused": "Refused",
    "revoked": "Revoked",
    "broken": "Broken",
    "untrusted": "Not trusted",
    "signed": "Signed",
    "open": "Open",
    "closed": "Closed",
    "latest": "Latest",
    "superseded": "Superseded",
    "at_risk": "At risk",
    "untested": "Conformance untested",
    "conforms": "Passes its examples",
    "deviates": "Fails examples",
    "partly_tested": "Partly tested",
}
_CONTROLS = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffc\ufffe\uffff]"
)


def percent(share: float, digits: int = 1) -> str:
    """Never rounds to 0% or 100% unless the share is exactly that."""
    step = 10.0**-digits
    if share < 0:
        return f"−{percent(-share, digits)}"
    if share in (0, 1):
        return f"{share:.0%}"
    if not step <= 100 * share <= 100 - step:
        return f"<{step:g}%" if share < 0.5 else f">{100 - step:g}%"
    return f"{share:.{digits}%}"


def share_text(share: float) -> str:
    """A share that was set or computed exactly, with no decimals that say nothing."""
    return f"{round(100 * share, 2):g}%"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def number_text(number: float, digits: int = 2) -> str:
    return f"{number:z,.{digits}f}".replace("-", "−")


def value_text(estimate: Estimate, digits: int = 1) -> str:
    if estimate.value is None:
        return "–"
    return (
        number_text(estimate.value, digits + 2)
        if estimate.unit == "number"
        else percent(estimate.value, digits)
    )


def count_text(estimate: Estimate) -> str:
    if estimate.unit != "rate" and estimate.n:
        return f"n = {estimate.n:,}"
    return f"{estimate.count:,} of {estimate.n:,}" if estimate.n else "–"


def interval_text(estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return "exact" if estimate.n else "–"
    return range_text(estimate.low, estimate.high, as_number=estimate.unit == "number")


def range_text(low: float, high: float, *, as_number: bool) -> str:
    """Rounded outward, so that the printed interval never claims more than the real one."""
    scale = 100 if as_number else 1000
    ends = math.floor(round(scale * low, 6)), math.ceil(round(scale * high, 6))
    texts = [number_text(end / 100) if as_number else number_text(end / 10, 1) for end in ends]
    return (" to " if low < 0 else "–").join(texts) + "%" * (not as_number)


def limit_text(limit: Limit | None, unit: Unit = "rate") -> str:
    if limit is None:
        return "–"
    if limit.max == 0:
        return "none allowed"
    scale, mark = (1, "") if unit == "number" else (100, "%")
    low, high = (f"{scale * edge:g}" for edge in (limit.min, limit.max))
    return (
        f"at most {high}" if limit.min == 0 else f"at least {low}" if limit.max == 1 else f"{low}–{high}"
    ) + mark


def listing_cells(listing: Listing) -> list[list[str]]:
    def text(cell: Cell, form: Format) -> str:
        if cell is None or isinstance(cell, str):
            return "–" if cell is None else cell
        if isinstance(cell, list):
            return range_text(*cell, as_number=form == "number")
        return percent(cell) if form == "share" else number_text(cell, 2 * (form == "number"))

    return [list(map(text, row, listing.columns.values())) for row in listing.rows]


def parameter_text(value: object) -> str:
    if isinstance(value, dict):
        return (
            "(" + ", ".join(f"{name} {parameter_text(one)}" for name, one in value.items()) + ")"
            if value
            else "none"
        )
    if isinstance(value, list):
        return listed(list(map(parameter_text, value)), 20) or "none"
    return f"{value:g}" if isinstance(value, int | float) else " ".join(str(value).split()) or "none"


def gate_title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def group_text(group: Group) -> str:
    return f"{group.by} “{group.name}”"


def place_text(place: Place) -> str:
    return f"{place.file}:{place.line}"


def assessed_text(run: Run) -> str:
    """How many gates could be assessed, and which could not."""
    unassessed = ("no_evidence", "not_applicable", "error")
    others = [
        f"{name} ({WORDS[gate.status].lower()})"
        for name, gate in run.gates.items()
        if gate.status in unassessed
    ]
    others += [f"{name} (not run)" for name in run.gates_not_run]
    total = len(run.gates) + len(run.gates_not_run)
    return f"{run.gates_assessed} of {total} gates assessed" + (
        f". Not assessed: {', '.join(others)}." if others else "."
    )


def dataset_text(dataset: DatasetSummary) -> str:
    rejected = f"{dataset.rows_rejected:,} rejected" if dataset.rows_rejected else "none rejected"
    if reward := dataset.reward:
        sizes = {
            (
                f"{reward.replies:,} {'reply' if reward.replies == 1 else 'replies'} "
                f"to {counted(dataset.prompts, 'prompt')}"
            ): reward.replies,
            counted(reward.probes, "hack probe"): reward.probes,
            counted(reward.steps, "training step"): reward.steps,
        }
        read = f"{counted(dataset.rows_read, 'row')} read, {rejected}"
        return " · ".join([reward.kind, read, *(words for words, size in sizes.items() if size)])
    layouts = sorted({file.layout for file in dataset.files if file.splits})
    beside = sum(file.rows_read for file in dataset.files if not file.splits)
    units = (
        counted(dataset.ratings, "single label")
        if dataset.ratings
        else counted(dataset.comparisons, "comparison")
    )
    return " · ".join(
        [
            listed(layouts),
            f"{counted(dataset.rows_read - beside, 'row')} "
            f"read{f' and {beside:,} in side files' * bool(beside)}, {rejected}",
            f"{units} on {counted(dataset.prompts, 'prompt')}",
            counted(dataset.judgments, "judgment"),
            listed([f"{name} {size:,}" for name, size in dataset.splits.items()]),
        ]
    )


def dataset_facts(dataset: DatasetSummary) -> dict[str, str]:
    labels, slices = (
        dataset.labels,
        listed([f"{name} ({size} values)" for name, size in dataset.slices.items()], 30) or "None",
    )
    if reward := dataset.reward:
        return {
            "Definition": reward.definition[:2000] + "…" * (len(reward.definition) > 2000),
            "Slices": slices,
        }
    judges = [
        f"{who} (first at {place_text(at)})" if "#" in who else who for who, at in dataset.judges.items()
    ]
    facts = {
        "Prompts": f"{dataset.prompts:,} distinct",
        "Final labels": f"{labels['a'] + labels['b']:,} with a winner, {labels['tie']:,} tied, "
        f"{labels['both_bad']:,} both bad, {labels['none']:,} with none. By {dataset.label_rule}.",
        "Slices": slices,
        "Not slices": listed([f"{name} ({why})" for name, why in dataset.not_slices.items()], 30),
        "Judges": listed(judges, 50),
    }
    if dataset.ratings:
        facts["Final labels"] = f"{labels['a']:,} desirable, {labels['b']:,} undesirable."
    return {name: fact for name, fact in facts.items() if fact}


def lines_text(lines: list[int], most: int = 6) -> str:
    return f"line{'' if len(lines) == 1 else 's'} {listed(list(map(str, lines)), most)}"


def code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def visible(text: str) -> str:
    """Users' text with its control characters spelled out, so that it cannot steer a terminal or a page."""
    return _CONTROLS.sub(lambda found: code_point(found[0]), text)


def listed(items: list[str], most: int = 4) -> str:
    shown = items if len(items) <= most else [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def continued(sentence: str) -> str:
    """As the later part of another. An opening such as “AI” keeps its case."""
    return (
        sentence
        if sentence[:2].isupper() and sentence[1:2].isalpha()
        else sentence[:1].lower() + sentence[1:]
    )
