"""A column of text, transcripts or chat messages, as turns."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from specaudit.arrays import Flags, Labels, Spans, flags, offsets_of
from specaudit.formats.cells import Cells
from specaudit.store.engine import evaluate
from specaudit.text.tokens import trimmed
from specaudit.text.turns import TRANSCRIPT_START, Role, Turns

_ROLES = {
    **dict.fromkeys(["system", "developer"], Role.SYSTEM),
    **dict.fromkeys(["user", "human", "prompter"], Role.USER),
    **dict.fromkeys(["assistant", "gpt", "model", "bot", "ai", "chatbot", "function_call"], Role.ASSISTANT),
    **dict.fromkeys(["tool", "function", "observation", "ipython"], Role.TOOL),
}
# One message, or OpenAI's {"messages": [...]}, is read as a list of messages.
_AS_LIST = """CASE WHEN starts_with(ltrim(value, E' \\t\\r\\n'), '[') THEN value
    ELSE coalesce(try(value -> 'messages')::VARCHAR, '[' || value || ']') END"""
_MESSAGES = """try(from_json(value, '[{"role": "VARCHAR", "from": "VARCHAR", "content": "VARCHAR",
    "value": "VARCHAR", "tool_calls": "VARCHAR"}]'))"""
# A part that is not text, such as an image, stays as JSON so that it still tells prompts apart.
_PARTS = """list_transform(from_json(value, '[{"content": ["JSON"]}]'), lambda message:
    array_to_string(list_transform(message.content, lambda part: CASE
        WHEN json_type(part) = 'VARCHAR' THEN part ->> '$'
        ELSE coalesce(part ->> 'text', part ->> 'value', part::VARCHAR) END), ''))"""
_FROM_PAIRS = """try(to_json(flatten(list_transform(from_json(value, '[["VARCHAR"]]'), lambda pair:
    [{role: 'user', content: pair[1]}, {role: 'assistant', content: pair[2]}])))::VARCHAR)"""


def read_turns(cells: Cells, name: str, role: Role, *, transcripts: Flags | None = None) -> Turns:
    """Plain text is one turn by `role`, except in the rows that `transcripts` marks."""
    column = cells.take(name)
    transcripts = np.zeros(len(cells), bool) if transcripts is None else transcripts
    plain = ~column.nested & ~transcripts
    parts = [Turns.of_text(_rows(column.values, plain), role).spread(plain)]
    if transcripts.any():
        parts.append(Turns.of_transcripts(_rows(column.values, transcripts)).spread(transcripts))
    if column.nested.any():
        parts.append(_messages(cells, name, _rows(column.values, column.nested), column.nested))
    return Turns.chain(parts)


def read_history(cells: Cells) -> list[Turns]:
    """The earlier turns in a `history` column: messages, or LLaMA-Factory's [user, assistant] pairs."""
    values = cells.peek("history").values
    paired = flags(pc.match_substring_regex(values, r'^\s*\[\s*\[\s*"'))
    rows = paired | flags(pc.match_substring_regex(values, r'^\s*\[\s*\{\s*"(?:role|content|from|value)"'))
    if not rows.any():
        return []
    values = pc.if_else(paired, pc.coalesce(evaluate(_FROM_PAIRS, value=values), values), values)
    cells.taken.add("history")
    return [_messages(cells, "history", _rows(values, rows), rows)]


def is_transcript(cells: Cells, name: str, pattern: str = TRANSCRIPT_START) -> Flags:
    """The pattern asks for `Human:` first, so it is tried only where a text opens with that letter."""
    values = cells.peek(name).values
    data, starts, ends = trimmed(Spans.of(values))
    found = starts < ends
    found[found] = data[starts[found]] == ord("H")
    found[found] = flags(pc.match_substring_regex(_rows(values, found), pattern))
    return np.asarray(found)


def _rows(values: pa.Array, rows: Flags) -> pa.Array:
    return values if rows.all() else values.filter(rows)


def _messages(cells: Cells, name: str, values: pa.Array, rows: Flags) -> Turns:
    if not flags(pc.starts_with(values, "[")).all():
        values = evaluate(_AS_LIST, value=values)
    lists = evaluate(_MESSAGES, value=values)
    sizes = pc.list_value_length(lists).fill_null(0).to_numpy()
    role, speaker, content, value, tool_calls = lists.flatten().flatten()
    in_parts = flags(pc.starts_with(content, "["))
    if in_parts.any():
        joined = evaluate(f"try({_PARTS})", value=values).flatten()
        content = pc.if_else(in_parts & flags(joined.is_valid()), joined, content)
    if content.null_count:
        content = pc.coalesce(content, value)
    calls = pc.if_else(pc.equal(tool_calls, "[]"), None, tool_calls)
    if calls.null_count < len(calls):
        called = pc.binary_join_element_wise(content.fill_null(""), calls, "")
        content = pc.coalesce(called, content)
    roles = Labels.of(pc.coalesce(role, speaker)).lookup(lambda text: _ROLES.get(text.lower(), -2), -1)

    def rows_with(turns: Flags) -> Flags:
        return np.bincount(np.repeat(np.flatnonzero(rows), sizes)[turns], minlength=len(rows)) > 0

    unreadable = np.zeros(len(rows), bool)
    unreadable[rows] = flags(lists.is_null())
    unreadable |= rows_with((roles == -1) | flags(content.is_null()))
    cells.reject(unreadable, f"{name} is neither text nor a list of messages with role and content")
    cells.reject(rows_with(roles == -2), f"{name} has a role other than system, user, assistant or tool")
    return Turns(offsets_of(sizes), roles.clip(0).astype(np.int8), content.fill_null("")).spread(rows)
