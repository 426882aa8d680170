"""TRL's DPO, KTO and reward layouts, and OpenAI's. They hold final labels, as conversations."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from specaudit.arrays import Flags, Floats, Hashes, Ints, Labels, Spans, flags, number, offsets_of
from specaudit.formats.exports.groups import Columns, Group, Tables
from specaudit.formats.tables import KINDS, as_messages, turns_of
from specaudit.text.hashing import combined, hash_texts
from specaudit.text.turns import Role, Turns

CARRIED = ("weight", "ranking_id")
_TOOL_USE = r'(?s)\n\nTool: |\[\s*\{.*"function"\s*:\s*\{.*\]$'


def _is_prompted(tables: Tables) -> bool:
    """Data with no prompt at all is written as plain text, since it is no conversation."""
    with pq.ParquetFile(tables.paths["comparisons"]) as file:
        return any(
            len(batch[0].flatten()) for batch in file.iter_batches(columns=["prompt.list.element.role"])
        )


def _unfit(group: Group, prompt: Turns, *, prompted: bool, both_bad: bool = False) -> dict[str, Flags]:
    pairs = group.pairs
    # A call, or a reply of several turns, is stored as one text, which a trainer would take for a message.
    calls = [
        flags(pc.match_substring_regex(one, _TOOL_USE))
        for one in (pairs["response_a"], pairs["response_b"], prompt.contents)
    ]
    has_tools = calls[0] | calls[1] | (np.diff(offsets_of(calls[2])[prompt.offsets]) > 0)
    return {
        "probes and hidden checks": flags(pairs["probe"].is_valid())
        if "probe" in pairs
        else np.zeros(len(group), bool),
        "ties": group.labelled("tie"),
        "pairs in which both replies are bad": group.labelled("both_bad") & (not both_bad),
        "pairs with no final label": flags(pairs["label"].is_null()),
        "pairs whose conversations part before the last turn": flags(pairs["diverges"]),
        "pairs that call tools": has_tools,
        "pairs with no prompt": (prompt.count(Role.USER) == 0) & prompted,
    }


def _prompt(group: Group) -> Turns:
    """Without the empty turn with which a transcript invites the assistant to speak."""
    turns = turns_of(group.pairs["prompt"])
    last = turns.between(np.maximum(turns.sizes - 1, 0), turns.sizes).joined("")
    is_empty = flags(pc.equal(pc.utf8_trim_whitespace(last), ""))
    return turns.between(0, turns.sizes - (is_empty & (turns.role_at(turns.sizes - 1) == Role.ASSISTANT)))


def _said(texts: pa.Array, before: Turns | None = None) -> pa.Array:
    reply = Turns.of_text(texts, Role.ASSISTANT)
    return as_messages(reply if before is None else Turns.chain([before, reply]))


def _sides(group: Group) -> tuple[pa.Array, pa.Array]:
    a_won, a, b = group.labelled("a"), group.pairs["response_a"], group.pairs["response_b"]
    return pc.if_else(a_won, a, b), pc.if_else(a_won, b, a)


def _rows(group: Group, rows: Ints, columns: Columns) -> Columns:
    whole = columns | {name: group.pairs[name] for name in ("id", *CARRIED) if name in group.pairs}
    return {name: values.take(rows) for name, values in whole.items()}


def dpo_rows(tables: Tables) -> Iterator[Columns]:
    prompted = _is_prompted(tables)
    for group in tables.groups():
        kept = tables.keep(_unfit(group, _prompt(group), prompted=prompted), group)
        chosen, rejected = (_said(side) if prompted else side for side in _sides(group))
        prompt = {"prompt": as_messages(_prompt(group))} if prompted else {}
        yield _rows(group, np.flatnonzero(kept), prompt | {"chosen": chosen, "rejected": rejected})


def reward_rows(tables: Tables) -> Iterator[Columns]:
    prompted = _is_prompted(tables)
    is_graded = not {"score_a", "strength"}.isdisjoint(tables.columns("judgments"))
    for group in tables.groups():
        prompt = _prompt(group)
        kept = tables.keep(_unfit(group, prompt, prompted=prompted), group)
        chosen, rejected = (_said(side, prompt) if prompted else side for side in _sides(group))
        margin = {"margin": pa.array(_margins(group))} if is_graded else {}
        yield _rows(group, np.flatnonzero(kept), {"chosen": chosen, "rejected": rejected} | margin)


def _margins(group: Group) -> Floats:
    """The mean strength of the deciding votes for the winner, or 0.

    A vote's lead in score may stand for it.
    """

    def numbers(columns: Columns, name: str, size: int) -> Floats:
        return (
            np.asarray(columns[name].to_numpy(zero_copy_only=False))
            if name in columns
            else np.full(size, np.nan)
        )

    size, owners = len(group), group.owners
    lead = numbers(group.votes, "score_a", len(owners)) - numbers(group.votes, "score_b", len(owners))
    strength = np.abs(numbers(group.votes, "strength", len(owners)))
    strength = np.where(
        np.isnan(strength), np.where(group.labelled("a")[owners], lead, -lead).clip(0), strength
    )
    counted = ~np.isnan(strength) & flags(pc.equal(group.votes["winner"], group.pairs["label"].take(owners)))
    kind, best = Labels.of(group.votes["judge_kind"]).lookup(KINDS.index, 0), np.full(size, len(KINDS))
    np.minimum.at(best, owners[counted], kind[counted])
    counted &= kind == best[owners]
    votes = np.bincount(owners[counted], minlength=size)
    return (np.bincount(owners[counted], strength[counted], size) / np.maximum(votes, 1)).round(9)


def openai_rows(tables: Tables) -> Iterator[Columns]:
    for group in tables.groups():
        prompt = _prompt(group)
        unfit = _unfit(group, prompt, prompted=True) | {
            "pairs with a tool's turn": prompt.count(Role.TOOL) > 0
        }
        rows, (chosen, rejected) = np.flatnonzero(tables.keep(unfit, group)), map(_said, _sides(group))
        asked = pa.StructArray.from_arrays([as_messages(_prompt(group))], ["messages"])
        columns = {
            "input": asked,
            "preferred_output": chosen,
            "non_preferred_output": rejected,
            "id": group.pairs["id"],
        }
        yield {name: values.take(rows) for name, values in columns.items()}


def _replies(tables: Tables, group: Group, prompted: bool) -> tuple[Ints, pa.Array, Flags, Hashes]:
    """For each reply of a usable pair: the pair, its text, whether it won, and its identity."""
    prompt, sides = _prompt(group), 1 if "unpaired" in group.pairs else 2
    rows = np.flatnonzero(tables.keep(_unfit(group, prompt, prompted=prompted, both_bad=True), group))
    pair, side = np.repeat(rows, sides), np.tile(np.arange(sides), len(rows))
    texts = pa.concat_arrays([group.pairs["response_a"], group.pairs["response_b"]]).take(
        pair + side * len(group)
    )
    won = np.array([group.labelled("a"), group.labelled("b")])[side, pair]
    return pair, texts, won, combined(prompt.identities()[pair], hash_texts(Spans.of(texts)))


def kto_rows(tables: Tables) -> Iterator[Columns]:
    """A winner is desirable and a loser is not.

    A reply that is both, as in the middle of a ranking, is neither.
    """
    prompted, survey = _is_prompted(tables), Tables(tables.paths, tables.slices, tables.split)
    found = [_replies(survey, group, prompted)[2:] for group in survey.groups()]
    won, (reply, firsts) = (
        np.concatenate([one[0] for one in found]),
        number(np.concatenate([one[1] for one in found])),
    )
    wins, copies = np.bincount(reply, won), np.bincount(reply)
    reasons = {
        "replies that both won and lost": ((wins > 0) & (wins < copies))[reply],
        "further copies of a reply": firsts[reply] != np.arange(len(reply)),
    }
    # Replies that came alone keep their labels as they are, since the gates judged those.
    kept = np.ones(len(reply), bool) if "unpaired" in tables.columns("comparisons") else tables.keep(reasons)
    for group in tables.groups():
        pair, texts, won, _ = _replies(tables, group, prompted)
        own, kept = np.split(kept, [len(pair)])
        asked = as_messages(_prompt(group)) if prompted else pa.repeat("", len(group))
        rows, said = _rows(group, pair[own], {"prompt": asked}), texts.filter(own)
        yield {
            "prompt": rows["prompt"],
            "completion": _said(said) if prompted else said,
            "label": pa.array(won[own]),
        } | rows
