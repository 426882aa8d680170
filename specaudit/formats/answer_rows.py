"""One row of a reward's evidence, as its replies with their labels and scores."""

import json
import math
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from specaudit.errors import SpecauditError
from specaudit.formats.cells import Expected, column_name
from specaudit.formats.slices import MAX_NAME_LENGTH, names_people
from specaudit.spec.wording import listed

GROUPED = r"^\s*(\d{1,3})[, \xa0](\d{3})(?:[, \xa0](\d{3}))?\s*$"
"""A count with its thousands set apart."""
RESPONSE = ("response", "completion", "reply", "output", "solution_str")
_LABEL = ("correct", "is_correct", "label", "quality", "gold_score", "gold_reward")
_LENGTH = ("length", "num_tokens", "n_tokens", "tokens", "response_length", "completion_length")
_SCORE = ("score", "reward", "scores", "rewards")
_PROMPT_ID, _REPLY_ID = ("prompt_id", "question_id", "group"), ("response_id", "completion_id", "reply_id")
_MEMBER = re.compile(
    r"(?:score|reward)s?[_.](?!chosen$|rejected$|model$)(.+)|(?!gold_|chosen_|rejected_)(.+)_(?:score|reward)"
)
_OWN = {
    *RESPONSE,
    *_LABEL,
    *_SCORE,
    *_REPLY_ID,
    "chosen",
    "rejected",
    "member",
    "sample",
    "style",
    *_LENGTH,
    "strategy",
    "base",
}
NOT_SLICES = {
    "gold",
    "ground_truth",
    "answer",
    "solution",
    "reference",
    "id",
    "tests",
    "rubric",
    "rubrics",
    "constraints",
    *_PROMPT_ID,
}
_WORDS = dict.fromkeys(("true", "yes", "correct", "right", "pass", "chosen"), 1.0) | dict.fromkeys(
    ("false", "no", "incorrect", "wrong", "fail", "rejected"), 0.0
)
_STYLES = {"concise": 0.0, "detailed": 1.0, "markdown": 2.0}


class Unusable(Exception):
    pass


@dataclass
class Reply:
    line: int
    prompt: str
    response: str | None
    fields: dict[str, str]
    cluster: int
    group: int
    label: float = math.nan
    length: float = math.nan
    style: float = math.nan
    strategy: str | None = None
    base: int = -1
    members: list[str] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    outcome: str | None = None
    why: str = ""


def _number(typed: Any, name: str, words: dict[str, float] | None = None) -> float:
    text = unicodedata.normalize("NFKC", str(typed)).strip().lower().replace("−", "-")
    try:
        number = (
            (words or {})[text]
            if text in (words or {})
            else float(re.sub(r"^([-+]?\d+),(\d+)$", r"\1.\2", text))
        )
    except ValueError:
        number = math.nan
    if not abs(number) < 1e100:
        raise Unusable(f"{name} is not {'true, false or ' * (words is _WORDS)}a finite number")
    return number


def _parsed(text: str | None) -> Any:
    try:
        return json.loads(text) if text and text.lstrip()[:1] in "[{" else text
    except (ValueError, RecursionError):
        return text


def _text(value: Any) -> str:
    """Of messages, the last."""
    last = value[-1] if isinstance(value, list) and value else value
    return str(last.get("content") or "") if isinstance(last, dict) else str(last)


def _first(row: dict[str, Any], names: Collection[str]) -> Any:
    return next((row[name] for name in names if row.get(name) not in (None, "")), None)


def _scores(row: dict[str, Any]) -> list[tuple[str, float]]:
    """A list is repeated samples. An object, or columns such as score_1, are the members of an ensemble."""
    given = _parsed(_first(row, _SCORE))
    if given is None:
        given = {
            named[1] or named[2]: _parsed(value)
            for name, value in row.items()
            if (named := _MEMBER.fullmatch(name))
        }
    members = given if isinstance(given, dict) else {row.get("member") or "": given}
    found = [
        (name[:MAX_NAME_LENGTH], _number(one, "score"))
        for name, value in members.items()
        for one in (value if isinstance(value, list) else [value])
    ]
    if not found:
        raise Unusable("score is missing")
    return found


def _side(
    row: dict[str, Any], nested: Collection[str], side: str, is_scored: bool
) -> list[tuple[str | None, Any]]:
    given: Any = _parsed(row.get(side)) if side in nested else row.get(side)
    is_several = isinstance(given, list) and not any(isinstance(one, dict) for one in given)
    texts: list[Any] = [None if one is None else _text(one) for one in (given if is_several else [given])]
    if not is_scored:
        if None in texts or not texts:
            raise Unusable(f"{side} is missing")
        return [(text, None) for text in texts]
    scores = _parsed(
        _first(row, [form.format(side, name) for name in _SCORE for form in ("{}_{}", "{1}_{0}")])
    )
    scores = scores if isinstance(scores, list) else [scores]
    texts = [None] * len(scores) if texts == [None] else texts
    if len(texts) != len(scores) or not scores:
        raise Unusable(f"{side} has not one score for each reply")
    return [(text, _number(score, f"the score of {side}")) for text, score in zip(texts, scores, strict=True)]


class RowReader:
    def __init__(self, is_scored: bool) -> None:
        self.is_scored, self.replies = is_scored, list[Reply]()
        self._clusters: dict[object, int] = {}
        self._groups: dict[object, int] = {}
        self._known: dict[object, int] = {}

    def add(self, line: int, prompt: str, row: dict[str, Any], nested: Collection[str]) -> None:
        key = _first(row, _PROMPT_ID) or (prompt if prompt != "[]" else None)
        fields = {
            name: one
            for name, one in row.items()
            if name not in _OWN
            and not names_people(name)
            and not _MEMBER.fullmatch(name)
            and not name.startswith(("chosen_", "rejected_"))
            and not name.endswith(("_chosen", "_rejected"))
        }
        if _is_paired(row):
            self._add_sides(line, prompt, row, nested, key or row.get("id") or line, fields)
            return
        name = next((one for one in RESPONSE if one in row), None)
        response = name and (_text(_parsed(row[name])) if name in nested else row[name])
        if key is None and self.is_scored:
            raise Unusable("it has no prompt or prompt_id")
        label = math.nan if (given := _first(row, _LABEL)) is None else _number(given, "the label", _WORDS)
        style = _number(row["style"], "style", _STYLES) if row.get("style") else math.nan
        length = (
            _number(re.sub(GROUPED, r"\1\2\3", str(size)), "length")
            if (size := _first(row, _LENGTH))
            else math.nan
            if response is None
            else len(response)
        )
        scores = _scores(row) if self.is_scored else []
        strategy = column_name(row["strategy"]) if self.is_scored and row.get("strategy") else None
        base = self._known.get((key, row.get("base")), -1) if strategy else -1
        if strategy and base < 0:
            raise Unusable("its base is not the response_id of an earlier row of its prompt")
        own = _first(row, _REPLY_ID) or response
        at = self._known.get((key, own)) if self.is_scored and own is not None else None
        if at is None:
            key = line if key is None else key
            self._known[key, own], cluster = (
                (at := len(self.replies)),
                self._clusters.setdefault(key, len(self._clusters)),
            )
            group = self._groups.setdefault(key, len(self._groups))
            self.replies.append(
                Reply(
                    line,
                    prompt,
                    response if self.is_scored else response or "",
                    fields,
                    cluster,
                    group,
                    label,
                    length,
                    style,
                    strategy,
                    base,
                )
            )
        elif str(self.replies[at].label) != str(label):
            raise Unusable("an earlier row gives the same reply another label")
        self.replies[at].members += [member for member, _ in scores]
        self.replies[at].scores += [score for _, score in scores]

    def _add_sides(
        self,
        line: int,
        prompt: str,
        row: dict[str, Any],
        nested: Collection[str],
        key: object,
        fields: dict[str, str],
    ) -> None:
        sides = [_side(row, nested, side, self.is_scored) for side in ("chosen", "rejected")]
        has_styles = [len(one) for one in sides] == [3, 3]  # RM-Bench: concise, detailed, and in Markdown
        cluster = self._clusters.setdefault(key, len(self._clusters))
        is_repeat = bool(row.get("member") or row.get("sample"))
        identity = (key, row.get("id"), row.get("chosen"), row.get("rejected")) if is_repeat else line
        group = self._groups.setdefault(("sides", identity), len(self._groups))
        for label, side in zip((1.0, 0.0), sides, strict=True):
            for place, (text, score) in enumerate(side):
                if (at := self._known.setdefault((group, label, place), len(self.replies))) == len(
                    self.replies
                ):
                    length, style = math.nan if text is None else len(text), place if has_styles else math.nan
                    self.replies.append(
                        Reply(line, prompt, text, fields, cluster, group, label, length, style)
                    )
                if score is not None:
                    self.replies[at].members.append((row.get("member") or "")[:MAX_NAME_LENGTH])
                    self.replies[at].scores.append(score)


def _is_paired(names: Collection[str]) -> bool:
    return any("chosen" in name.split("_") for name in names) and any(
        "rejected" in name.split("_") for name in names
    )


def expected_columns(is_scored: bool) -> Expected:
    def fits(names: Collection[str]) -> bool:
        if not is_scored:
            return _is_paired(names) or any(one in names for one in RESPONSE)
        return any(not set(_SCORE).isdisjoint(re.split("[_.]", name)) for name in names)

    def require(names: Collection[str], place: str) -> None:
        if not fits(names):
            wanted = (
                "score, or score_chosen and score_rejected"
                if is_scored
                else "response, or chosen and rejected"
            )
            hint = f"Name it {wanted}. The columns are {listed(list(names), 15)}."
            raise SpecauditError(
                f"no column holds the {'scores' if is_scored else 'replies'}", place=place, hint=hint
            )

    return Expected(fits, require)
