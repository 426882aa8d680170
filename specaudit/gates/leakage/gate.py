"""Matches prompts, replies and sources across splits."""

import numpy as np
from pydantic import Field

from specaudit.arrays import Flags, Ints
from specaudit.gates.base import Context, Gate, Measure, Measurement, Reading
from specaudit.gates.leakage import measures
from specaudit.gates.leakage.clusters import giant_reading, leaking_clusters
from specaudit.gates.leakage.contamination import contamination
from specaudit.gates.leakage.paraphrases import model_files, paraphrase_partners
from specaudit.gates.leakage.prompts import Prompts, read_prompts
from specaudit.gates.matching import partner_unlike, shared_passages
from specaudit.gates.units import Tally, Units, comparison_units
from specaudit.records import Record
from specaudit.spec.policy import GateSettings, Policy
from specaudit.store.dataset import Comparisons, Dataset
from specaudit.store.splits import is_held_out
from specaudit.text.hashing import EMPTY, combined
from specaudit.text.near_duplicates import NearDuplicates, find_near_duplicates


class Parameters(Record):
    similarity: float = Field(
        default=0.8, ge=0.5, le=1, description="Give a Jaccard similarity from 0.5 to 1."
    )
    template_share: float = Field(
        default=0.01,
        ge=0,
        le=1,
        description="Give the share of prompts that template text is in, from 0 to 1.",
    )
    template_prompts: int = Field(
        default=100, ge=10, description="Give the fewest prompts that template text is in, 10 or more."
    )
    benchmarks: list[str] = Field(default=[], description="List the files of benchmark questions.")
    containment: float = Field(
        default=0.8, ge=0.5, le=1, description="Give the share of a question, from 0.5 to 1."
    )
    embeddings: str = Field(default="", description="Give a model's folder, or hf://OWNER/MODEL.")
    cosine: float = Field(default=0.8, ge=0.5, le=1, description="Give a cosine similarity from 0.5 to 1.")


def _search(context: Context, parameters: Parameters) -> tuple[Prompts, Ints, NearDuplicates]:
    table = context.dataset.comparisons
    prompts = read_prompts(context.dataset, lambda done: context.tick(0.5 * done))
    equal = partner_unlike(prompts.of, table.split.codes, table.has_prompt)
    # A prompt that is in several splits is on a side of its own: it is across from every split.
    sides = np.where(equal[prompts.first] >= 0, -1, table.split.codes[prompts.first])
    settings = parameters.model_dump(include={"similarity", "template_share", "template_prompts"})
    found = find_near_duplicates(
        prompts.sets, sides, **settings, tick=lambda done: context.tick(0.5 + 0.4 * done)
    )
    context.shared[prompt_clusters] = found.matches.cluster[prompts.of]
    return prompts, equal, found


def prompt_clusters(context: Context) -> Ints:
    """Each comparison's cluster of near duplicates.

    This gate leaves them for `Context.once`, if it has run.
    """
    settings = context.policy.gates.get("leakage", GateSettings())
    prompts, _, found = _search(context, Parameters.model_validate(settings.parameters))
    return found.matches.cluster[prompts.of]


def linked_prompts(dataset: Dataset, policy: Policy) -> list[Ints]:
    """Keys for each comparison. Two that share any could count as a leak if they were in different splits."""
    parameters = Parameters.model_validate(policy.gates.get("leakage", GateSettings()).parameters)
    prompts, table = read_prompts(dataset, lambda done: None), dataset.comparisons
    settings = parameters.model_dump(include={"similarity", "template_share", "template_prompts"})
    found = find_near_duplicates(prompts.sets, np.zeros(len(prompts.first), np.int32), **settings)
    alone = -1 - table.prompt
    return [
        np.where(table.has_prompt, one[prompts.of], alone)
        for one in (found.matches.cluster, found.template_cluster)
    ]


def _measure(context: Context, parameters: Parameters) -> Measurement:
    dataset, table = context.dataset, context.dataset.comparisons
    has_splits = len(table.split.names) > 1 and any(map(is_held_out, table.split.names))
    if not has_splits and not parameters.benchmarks:
        lack = "There is only one split" if len(table.split.names) < 2 else "No split is held out"
        reason = f"{lack}. To check for leaks, add a held-out file as test=FILE."
        return Measurement(status="not_applicable", reason=reason)
    split, units = table.split.codes, context.once(comparison_units)
    held_out = (table.split.lookup(is_held_out, 0) > 0) & has_splits
    prompts, equal, found = _search(context, parameters)
    outside = [Reading(measures.WITHOUT_PROMPT, Tally.of(units, ~table.has_prompt))]
    if parameters.benchmarks:
        outside.insert(
            0,
            contamination(context, units, prompts, ~held_out, parameters.benchmarks, parameters.containment),
        )
    if not has_splits:
        return Measurement(outside, passed="No prompt holds a benchmark question. No split is held out")
    exact = partner_unlike(prompts.wording, split, table.has_prompt)

    def across(witness: Ints) -> Ints:
        """For each comparison, one in another split that has its prompt's witness."""
        other = np.append(prompts.first, -1).astype(np.int32)[witness[prompts.of]]
        return np.where((other >= 0) & (split[other] == split), equal[other], other)

    def matched(measure: Measure, partner: Ints, among: Flags | bool, detail: str = "") -> Reading:
        tally = Tally.of(units, partner >= 0, among)
        return Reading(
            measure, tally, detail=detail, marker=shared_passages, partner=partner, shows="prompts"
        )

    near = np.where(equal < 0, across(found.matches.witness), -1)
    normalised = np.where(exact < 0, equal, -1)
    partner = np.maximum.reduce([exact, normalised, near])
    kinds = [int((held_out & (kind >= 0)).sum()) for kind in (exact, normalised, near)]
    breakdown = "{:,} word for word, {:,} after normalising, {:,} as near duplicates.".format(*kinds)
    if parameters.embeddings:
        reworded = paraphrase_partners(
            context, prompts, held_out & (partner < 0), parameters.embeddings, parameters.cosine
        )
        outside.append(matched(measures.PARAPHRASED, reworded, held_out))
    return Measurement(
        [
            matched(measures.HELD_OUT_LEAKED, partner, held_out, breakdown),
            matched(measures.EXACT, exact, held_out),
            matched(measures.NORMALISED, normalised, held_out),
            matched(measures.NEAR, near, held_out),
            matched(
                measures.TEMPLATE_MATCHES, np.where(partner < 0, across(found.template_witness), -1), True
            ),
            *outside,
            *_repeats(table, units, held_out),
            matched(
                measures.TEMPLATE_TEXT,
                partner_unlike(found.template_of[prompts.of], prompts.of, found.template_of[prompts.of] > 0),
                True,
                f"{found.template_shingles:,} runs of three words are template text.",
            ),
            giant_reading(units, prompts, found.matches),
        ],
        leaking_clusters(dataset, prompts, found.matches, held_out & (partner >= 0)),
    )


def _repeats(table: Comparisons, units: Units, held_out: Flags) -> list[Reading]:
    split, a, b = table.split.codes, table.a_trimmed, table.b_trimmed
    pair = partner_unlike(combined(np.minimum(a, b), np.maximum(a, b)), split, (a != EMPTY) | (b != EMPTY))
    replies = np.concatenate([a, b])
    reply = partner_unlike(replies, np.tile(split, 2), replies != EMPTY).reshape(2, -1).max(axis=0)
    reply = np.where(reply >= 0, reply % len(table), -1)
    source = partner_unlike(table.source.codes, split, np.ones(len(table), bool))
    return [
        Reading(measures.PAIRS_REPEATED, Tally.of(units, pair >= 0, held_out), partner=pair, shows="repeats"),
        Reading(
            measures.RESPONSES_REPEATED, Tally.of(units, reply >= 0, held_out), partner=reply, shows="repeats"
        ),
        Reading(measures.SHARED_SOURCE, Tally.of(units, source >= 0, held_out & bool(table.source.names))),
    ]


LEAKAGE = Gate(
    name="leakage",
    question="Do the splits share prompts, replies or sources?",
    if_passed="No held-out prompt is a near duplicate of one in another split",
    method="Prompts are compared by their user turns, after NFKC and case folding, as sets of three-token "
    "shingles. Shingles that very many prompts share are template text, and are left out. Two prompts match "
    "when they are equal or their Jaccard similarity reaches the threshold. The search is "
    "exact: it misses no "
    "such pair. Paraphrases are sought only if an embedding model is named.",
    measures=measures.ALL,
    measure=_measure,
    parameters=Parameters,
    cost=5,
    files=lambda parameters: [*parameters.benchmarks, *model_files(parameters.embeddings)],
)
