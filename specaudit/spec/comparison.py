"""Two runs, metric by metric."""

from specaudit.records import Metric, Record, Run
from specaudit.spec.decision import is_assessed
from specaudit.spec.wording import WORDS, limit_text, value_text

HEADER = ["Before", "", "After", "", "Change", "Limit"]
_BEST_FIRST = {
    "pass": 0,
    "not_applicable": 1,
    "inconclusive": 2,
    "no_evidence": 2,
    "not_run": 2,
    "error": 3,
    "fail": 3,
}


class MetricChange(Record):
    gate: str
    metric: str
    title: str
    before: Metric | None
    after: Metric | None

    @property
    def change(self) -> float | None:
        values = [one.value for one in (self.before, self.after) if one and one.value is not None]
        return values[1] - values[0] if len(values) == 2 else None

    @property
    def matters(self) -> bool:
        """Whether it is pinned, or beyond its limit in either run."""
        return any(one and (one.pinned or _standing(one) == "beyond") for one in (self.before, self.after))

    @property
    def moved(self) -> bool:
        sides = [one and (one.value, _standing(one)) for one in (self.before, self.after)]
        return self.matters and sides[0] != sides[1]

    def cells(self) -> list[str]:
        """Each side's figure and standing, then the change in points and the limit."""
        sides = [
            text
            for one in (self.before, self.after)
            for text in ((value_text(one), _words(one)) if one else ("–", "Not measured"))
        ]
        limits = dict.fromkeys(limit_text(one.limit, one.unit) for one in (self.before, self.after) if one)
        is_number = any(one and one.unit == "number" for one in (self.before, self.after))
        change = (
            "–"
            if self.change is None
            else f"{self.change:+.3f}"
            if is_number
            else f"{100 * self.change:+.1f}"
        )
        return [*sides, change, " → ".join(limits)]


def _standing(metric: Metric) -> str:
    return "beyond" if any(group.standing == "beyond" for group in metric.groups) else metric.standing


def _words(metric: Metric) -> str:
    words = WORDS[metric.standing] if _standing(metric) == metric.standing else "Beyond in a group"
    return {"beyond": "✗ ", "within": "✓ "}.get(_standing(metric), "") + words


def compare_runs(before: Run, after: Run) -> list[MetricChange]:
    changes = []
    for gate in {**before.gates, **after.gates}:
        old, new = (run.gates[gate].metrics if gate in run.gates else {} for run in (before, after))
        changes += [
            MetricChange(
                gate=gate, metric=name, title=metric.title, before=old.get(name), after=new.get(name)
            )
            for name, metric in (old | new).items()
        ]
    return changes


def baseline_notes(before: Run, after: Run) -> list[str]:
    """Each gate whose status changed, the worse first, and what makes the two runs unlike."""
    changes = []
    for name in {**before.gates, **after.gates}:
        old, new = (run.gates[name].status if name in run.gates else "not_run" for run in (before, after))
        step = _BEST_FIRST[new] - _BEST_FIRST[old]
        word = "Worse" if step > 0 else "Better" if step < 0 else "Changed"
        word = "No longer measured" if is_assessed(old) and not is_assessed(new) and new != "error" else word
        changes += [(-step, f"{word}: {name} went from {WORDS[old].lower()} to {WORDS[new].lower()}.")] * (
            old != new
        )
    notes = [words for _, words in sorted(changes)] or ["No gate changed its status."]
    return notes + ["The two runs are under different policies."] * (
        before.policy.digest != after.policy.digest
    )
