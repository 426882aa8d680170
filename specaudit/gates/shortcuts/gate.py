"""Every shortcut is a guess at the winner: +1 for A, -1 for B, 0 where it has nothing to go on."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from pydantic import Field

from specaudit.arrays import Floats, Ints, Labels
from specaudit.gates.base import Context, Gate, Marker, Measure, Measurement, Reading
from specaudit.gates.replies import STYLE, marker, read_replies
from specaudit.gates.shortcuts import measures
from specaudit.gates.shortcuts.phrases import Phrase, learn_phrases
from specaudit.gates.units import Tally, Units, comparison_units
from specaudit.records import Record
from specaudit.spill import give_back_memory
from specaudit.stats.logistic import Differences, out_of_fold
from specaudit.stats.votes import Kind, as_signs
from specaudit.store.dataset import Dataset
from specaudit.text.hashing import combined

MAX_GENERATORS = 500
# Were the names right only 90% of the time, 40 prompts in a row would happen 1.5% of the time.
UNBROKEN_PROMPTS = 40


class Parameters(Record):
    folds: int = Field(default=5, ge=2, le=20, description="Give a number of folds from 2 to 20.")
    phrases: int = Field(
        default=10, ge=1, le=50, description="Give how many phrases each fold may learn, 1 to 50."
    )


class _Scorer:
    """Scores guesses against the final labels, and against each judge's own votes."""

    def __init__(self, dataset: Dataset, units: Units, longer: Ints) -> None:
        votes = dataset.judgments
        named = np.flatnonzero((votes.judge.codes >= 0) & (votes.kind != Kind.ADJUDICATION))
        self.wins, self._longer = as_signs(dataset.comparisons.label), longer
        self.units = units
        self._votes = as_signs(votes.outcome[named])
        self._judges = Units(dataset, votes.comparison[named], judge=votes.judge.take(named), slices=False)

    def reading(self, measure: Measure, guess: Ints, mark: Marker | None = None) -> Reading:
        fitted = measure in (measures.SURFACE_ACCURACY, measures.MODEL_ACCURACY)
        by_judge = Tally(self._judges, guess[self._judges.comparison] * self._votes, fitted)
        tally = Tally(self.units, guess * self.wins, fitted)
        share = np.count_nonzero(tally.signs) / np.count_nonzero(self.wins)
        reading = Reading(measure, tally, by_judge, optional=True, share=share, marker=mark)
        if measure.family in (None, "length"):
            return reading
        return replace(reading, on_longer=lambda: guess * self._longer)


def _measure(context: Context, parameters: Parameters) -> Measurement:
    dataset, table = context.dataset, context.dataset.comparisons
    if not as_signs(table.label).any():
        reason = "No comparison has a winner. Collect labels that prefer one reply."
        return Measurement(status="no_evidence", reason=reason)
    replies = context.once(read_replies)
    counts = [replies.counts[name] for name in STYLE]
    guesses = {name: (a > b).astype(np.int8) - (a < b) for name, (a, b) in zip(STYLE, counts, strict=True)}
    labels = _Scorer(dataset, context.once(comparison_units), guesses["length"])
    # A prompt's fold depends on its text alone, so adding or dropping rows moves no other prompt.
    seeded = combined(table.prompt_identity, np.full(len(table), context.seed))
    folds = (seeded % np.uint64(parameters.folds)).astype(np.int8)
    phrases = learn_phrases(
        replies.phrase, labels.wins, table.prompt, folds, parameters.folds, parameters.phrases
    )
    context.tick(0.7)
    give_back_memory()

    signs = [guesses["length"], *(phrase.side for phrase in phrases)]
    gaps = (np.subtract(*np.log1p(both, dtype=np.float32)) for both in counts)
    margins = out_of_fold(
        Differences.of(chain(gaps, signs), sum(one != 0 for one in (*guesses.values(), *signs))),
        labels.wins,
        folds,
        lambda fold: [True] * (len(counts) + 1) + [phrase.chosen_by[fold] for phrase in phrases],
        lambda done: context.tick(0.7 + 0.2 * done),
    )
    # Where a model has no opinion it tosses a coin, which depends on the texts and not on their order.
    coin = 2 * (combined(table.a, seeded) < combined(table.b, seeded)).astype(np.int8) - 1
    return Measurement(
        [
            labels.reading(measures.LONGER_WINS, guesses["length"], marker("length")),
            labels.reading(measures.SURFACE_ACCURACY, _guess(margins, coin)),
            *_generator_readings(dataset, labels, folds, coin),
            *(
                labels.reading(measure, guesses[name], marker(name))
                for name, measure in measures.FEATURES.items()
            ),
            *_phrase_readings(dataset, labels, phrases, folds),
        ]
    )


def _guess(margins: Floats, coin: Ints) -> Ints:
    return np.where(np.abs(margins) < 1e-9, coin, np.sign(margins)).astype(np.int8)


def _generator_readings(dataset: Dataset, labels: _Scorer, folds: Ints, coin: Ints) -> list[Reading]:
    table = dataset.comparisons
    names = Labels.concat([table.model_a, table.model_b])
    # The rarest generators of a very long list share one strength.
    uses = np.bincount(names.codes + 1, minlength=len(names.names) + 1)[1:]
    rank = np.argsort(np.argsort(-uses, kind="stable")).clip(max=MAX_GENERATORS)
    a, b = np.split(np.append(rank, -1)[names.codes], 2)
    known = (a >= 0) & (b >= 0) & np.not_equal(*np.split(names.codes, 2))
    matrix = Differences.of_names(a, b, min(len(names.names), MAX_GENERATORS + 1))
    guess = _guess(out_of_fold(matrix, labels.wins * known, folds), coin) * known
    accuracy = labels.reading(measures.MODEL_ACCURACY, guess)
    signs = accuracy.tally.signs
    if not signs.any():
        return [accuracy]
    unbroken = not (signs < 0).any() and len(np.unique(table.prompt[signs > 0])) >= UNBROKEN_PROMPTS
    tally = Tally.of(labels.units, np.full(len(table), unbroken), signs != 0)
    return [accuracy, Reading(measures.GENERATOR_IS_LABEL, tally)]


def _phrase_readings(
    dataset: Dataset, labels: _Scorer, phrases: Sequence[Phrase], folds: Ints
) -> list[Reading]:
    table, readings = dataset.comparisons, []
    for phrase in phrases:
        # A phrase that only a few folds chose owes that to chance.
        if phrase.chosen_by.mean() > 0.5:
            example = int(np.flatnonzero(phrase.side)[0])
            side = "ab"[int((phrase.side[example] < 0) != table.exchanged[example])]
            text = phrase.spelling(dataset.rows.cells(int(table.row[example]))[side])
            guess = phrase.side * phrase.chosen_by[folds]
            reading = labels.reading(measures.phrase_measure(text, phrase.opening), guess, phrase.locate)
            share = np.count_nonzero(phrase.side * labels.wins) / np.count_nonzero(labels.wins)
            readings.append(replace(reading, share=share))
    return readings


SHORTCUTS = Gate(
    name="shortcuts",
    question="Can length, formatting, wording or the generator predict the winner?",
    if_passed="Length and surface predictions are within their limits, and no single feature "
    "is beyond its own",
    method="Each feature is scored on the decisive pairs in which the two replies differ in it. Opening and "
    "closing phrases of up to four tokens are chosen on some folds and tested on the others, with all the "
    "pairs of a prompt in one fold. Figures by judge use that judge's own votes. A shortcut is an "
    "association: it shows what a model could learn, not why the judges chose as they did.",
    measures=[
        measures.LONGER_WINS,
        measures.SURFACE_ACCURACY,
        measures.MODEL_ACCURACY,
        measures.GENERATOR_IS_LABEL,
        *measures.FEATURES.values(),
    ],
    measure=_measure,
    parameters=Parameters,
    cost=6,
    unpaired="in drawn pairs",
)
