"""What a judge gives a reply for its slot, its length or being its own, apart from its quality."""

import re
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from specaudit.arrays import Flags, Floats, Ints
from specaudit.gates.base import Context, Reading, Sheet
from specaudit.gates.judges import measures
from specaudit.gates.judges.verdicts import Verdicts
from specaudit.gates.replies import marker, read_replies
from specaudit.gates.sheets import sheet, with_intervals
from specaudit.gates.units import Tally, Units
from specaudit.records import Format
from specaudit.stats.jackknife import Statistic
from specaudit.stats.logistic import Differences
from specaudit.stats.rates import ALPHA
from specaudit.stats.regression import regress
from specaudit.stats.votes import Kind, Outcome, as_signs

FEWEST_VOTES = 30
# A prior of about plus or minus 3. Without it, a judge who is never wrong would have arbitrary bonuses.
RIDGE = 0.1
TERMS = {"position": measures.FIRST, "length": measures.LONGER, "its own replies": measures.OWN}
GOLD, PANEL, NOTHING = "Gold or probes", "The panel", "Nothing"


@dataclass(frozen=True)
class Fit:
    bonuses: Statistic
    """In log-odds, in the order of `TERMS`."""
    basis: str
    """What stood for quality."""
    votes: int

    def is_apart_from_quality(self, term: int) -> bool:
        return self.basis == GOLD or (self.basis == PANEL and term == 2)

    def biases(self, tests: int) -> list[str]:
        low, high = self.bonuses.interval(ALPHA / tests)
        return [
            name
            for at, name in enumerate(TERMS)
            if (low[at] > 0 or high[at] < 0) and (at == 0 or self.is_apart_from_quality(at))
        ]


class Bonuses:
    def __init__(self, context: Context, verdicts: Verdicts) -> None:
        table, pair = context.dataset.comparisons, verdicts.pair
        length = context.once(read_replies).counts["length"][:, pair]
        self._verdicts, self._wins, self._prompts = verdicts, as_signs(verdicts.outcome), table.prompt[pair]
        self._terms: list[Ints | Floats] = [
            as_signs(verdicts.first),
            np.subtract(*np.log2(np.maximum(length, 1), dtype=float)),
            _own(verdicts),
        ]
        self._probe = ((table.details.number("padded_a") == 1) | (table.details.number("padded_b") == 1))[
            pair
        ]
        usable = (self._wins != 0) & length.all(axis=0)
        votes = context.dataset.judgments
        decisive = (votes.kind == Kind.MODEL) & (votes.first >= 0) & (votes.outcome <= Outcome.B)
        self._order_is_averaged = bool(decisive.any() and votes.averaged(table)[decisive].all())
        self.fits = []
        for code in range(-1, len(verdicts.judge.names)):
            context.tick(0.5)
            self.fits.append(self._fit(usable if code < 0 else usable & (verdicts.judge.codes == code)))

    def _fit(self, usable: Flags) -> Fit:
        verdicts = self._verdicts
        choices = {
            GOLD: usable & (verdicts.is_gold | self._probe),
            PANEL: usable & (verdicts.reference >= 0),
            NOTHING: usable,
        }
        basis = next((name for name, rows in choices.items() if rows.sum() >= FEWEST_VOTES), NOTHING)
        rows = np.flatnonzero(choices[basis])
        quality = as_signs(verdicts.reference[rows]) * ~self._probe[rows] * (basis != NOTHING)
        rows = rows[: len(rows) * (len(rows) >= FEWEST_VOTES)]
        matrix = Differences.of([*(term[rows] for term in self._terms), quality[: len(rows)]])
        return Fit(
            regress(matrix, self._wins[rows], self._prompts[rows], RIDGE).coefficients(), basis, len(rows)
        )

    def readings(self, units: Units) -> list[Reading]:
        """`units` are all the verdicts, by judge."""
        return [
            Reading(
                measure,
                Tally(units, np.sign(self._terms[at]).astype(np.int8) * self._wins),
                statistic=found.mapped(expit),
                marker=marker("length") if at == 1 else None,
                about_order=at == 0,
                unlimited=at == 0 and self._order_is_averaged,
            )
            for at, measure in enumerate(TERMS.values())
            if not np.isnan((found := self._across_judges(at)).value).all()
        ]

    def _across_judges(self, term: int) -> Statistic:
        def interval(alpha: float) -> tuple[Floats, Floats]:
            ends = np.array([fit.bonuses.interval(alpha) for fit in self.fits])[:, :, term]
            return ends[:, 0], ends[:, 1]

        values = [fit.bonuses.value[term] if fit.is_apart_from_quality(term) else np.nan for fit in self.fits]
        return Statistic(np.array(values), np.array([fit.bonuses.n[term] for fit in self.fits]), interval)

    def sheet(self) -> Sheet:
        labels = ["Shown first", "Twice as long", "Its own reply"]
        rows = [
            (code, [name, label, fit.basis, fit.bonuses.n[at], *with_intervals(fit.bonuses)[at]])
            for code, (name, fit) in enumerate(zip(self._verdicts.judge.names, self.fits[1:], strict=True))
            for at, label in enumerate(labels)
            if fit.bonuses.n[at]
        ]
        columns: dict[str, Format] = {
            "Judge": "text",
            "For": "text",
            "Quality from": "text",
            "Votes": "count",
            "Bonus": "number",
            "95% interval": "number",
        }
        caption = (
            "In log-odds, fitted together: 0.41 turns an even pair into 60%. "
            "Without gold labels or padded probes, a bonus for length may be earned."
        )
        return sheet("Fitted bonuses", caption, columns, rows, self._verdicts.pairs_of)


def _own(verdicts: Verdicts) -> Ints:
    """+1 where the judge wrote A alone, and -1 where it wrote B alone."""
    known: dict[str, int] = {}

    def model(name: str) -> int:
        return known.setdefault(re.sub(r"[\W_]", "", name.casefold().rpartition("/")[2]), len(known))

    table, names = verdicts.dataset.comparisons, [verdicts.judge, verdicts.details.name("judge_snapshot")]
    judges = np.array([one.lookup(model, -2) for one in names])
    a, b = (
        (side.lookup(model, -1)[verdicts.pair] == judges).any(axis=0)
        for side in (table.model_a, table.model_b)
    )
    return np.asarray(np.subtract(a, b, dtype=np.int8))
