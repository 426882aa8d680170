"""Reward sources as functions: scoring replies, and the file that a trainer calls."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from specaudit.errors import SpecauditError
from specaudit.rewards.cases import Case, Score as Score
from specaudit.rewards.scorer import Scorer
from specaudit.spec.reward_checks import parse_definition
from specaudit.spec.rewards import Definition, Source
from specaudit.spec.wording import listed
from specaudit.store.files import BYTE_ORDER_MARK, FilePath, read_text
from specaudit.work import Progress, silent

BUILT_IN = ("math", "constraints", "code", "lean")
_FILE = '''\
"""A reward function, written by `specaudit reward export`. It needs specaudit to be installed.

TRL:  GRPOTrainer(reward_funcs=reward, ...)
verl: set custom_reward_function.path to this file.
"""

import specaudit

_REWARD = specaudit.Reward.from_json({definition!r})


def reward(completions, **columns):
    return _REWARD.for_trl(completions, **columns)


def compute_score(data_source, solution_str, ground_truth, extra_info=None, **options):
    return _REWARD.for_verl(solution_str, ground_truth, extra_info, **options)
'''


def _messages(prompt: Any) -> list[dict[str, str]]:
    if prompt is None or isinstance(prompt, str):
        return [{"role": "user", "content": prompt}] if prompt else []
    return [{"role": turn["role"], "content": _text(turn.get("content"))} for turn in prompt]


def _text(content: Any) -> str:
    return content if isinstance(content, str) else "".join(part.get("text") or "" for part in content or ())


@dataclass(frozen=True)
class Reward:
    definition: Definition
    code: Mapping[str, str] = field(default_factory=dict)
    """The text of each file that one of its functions is in."""
    folder: Path | None = None
    is_allowed: bool = False
    """Whether it may run code and reach endpoints."""

    @classmethod
    def from_json(cls, text: str) -> "Reward":
        """Whoever runs an exported file has chosen to run its code."""
        data = json.loads(text)
        return cls(Definition(reward=data["reward"], source=data["source"]), data["code"], is_allowed=True)

    @property
    def source(self) -> Source:
        return self.definition.source

    def with_markers(self, markers: Sequence[str]) -> "Reward":
        if markers and self.source.kind != "math":
            raise SpecauditError("only a math verifier has markers", hint="Leave them out.")
        source = self.source.model_copy(update={"markers": list(markers) or self.source.markers})
        return replace(self, definition=self.definition.model_copy(update={"source": source}))

    def as_python(self) -> str:
        if self.source.kind == "model":
            raise SpecauditError(
                "a reward model is known only by its scores", hint="Give the trainer the model itself."
            )
        data = {"reward": self.definition.reward, "source": self.source.as_given(), "code": self.code}
        return _FILE.format(definition=json.dumps(data, sort_keys=True))

    def scorer(self, archive: Path | None = None) -> Scorer:
        if (needs := self.source.permissions()) and not self.is_allowed:
            raise SpecauditError(
                f"to score, {self.definition.reward} would {listed(needs, 10)}",
                hint="If you trust whoever wrote it, allow that with --allow.",
            )
        return Scorer(self.source, self.code, self.folder, archive)

    @cached_property
    def _scorer(self) -> Scorer:
        return self.scorer()

    def score(self, response: str, prompt: Any = None, *, step: int = 0, **columns: Any) -> Score:
        """`prompt` is text or messages. The columns are those that the source reads, such as `gold`."""
        return self._scorer([Case(response, _messages(prompt), columns, step)])[0]

    def score_file(
        self, path: FilePath, *, step: int = 0, progress: Progress = silent
    ) -> list[tuple[int, Score]]:
        """Each row's line and score.

        A row that cannot be read stops it, so that scores stay beside their rows.
        """
        from specaudit.formats.answers import read_answers  # slow to load

        scorer = self.scorer()
        replies, file = read_answers(Path(path), progress, is_scored=False)
        for rejection in file.rejections:
            raise SpecauditError(
                rejection.reason, place=f"{path}:{rejection.lines[0]}", hint="Correct the row."
            )
        cases = [
            Case(one.response or "", json.loads(one.prompt), one.fields, step, 0, f"{path}:{one.line}")
            for one in replies
        ]
        return list(zip((one.line for one in replies), scorer(cases, progress), strict=True))

    def for_trl(self, completions: Sequence[Any], prompts: Any = None, **given: Any) -> list[float]:
        columns = {
            name: values
            for name, values in given.items()
            if isinstance(values, list) and name != "completion_ids"
        }
        step = getattr(given.get("trainer_state"), "global_step", None)
        cases = [
            Case(
                one if isinstance(one, str) else _text(one[-1].get("content")),
                _messages(prompts[at]) if prompts else [],
                {name: values[at] for name, values in columns.items() if name != "environments"},
                self._step(step),
            )
            for at, one in enumerate(completions)
        ]
        scores = self._scorer(cases)
        if log := given.get("log_metric"):
            log(
                f"{self.definition.reward}/unscored",
                sum(one.outcome != "scored" for one in scores) / len(scores),
            )
        return [float(one.value) for one in scores]

    def for_verl(
        self, response: str, gold: Any, extra: Any = None, step: int | None = None, **_: Any
    ) -> dict[str, float]:
        columns = {**(extra or {}), "gold": gold}
        prompt = next((columns.pop(name) for name in ("prompt", "question") if name in columns), None)
        score = self._scorer(
            [Case(response, _messages(prompt), columns, self._step(columns.get("step", step)))]
        )[0]
        return {"score": float(score.value)} | {
            one: float(score.outcome == one) for one in ("timeout", "crash", "unreadable")
        }

    def _step(self, step: Any) -> int:
        if step is None and any(part.schedule for _, one in self.source.walk() for part in one.parts):
            hint = "Pass TRL's trainer_state; or, in verl, put `step` in extra_info or in reward_kwargs."
            raise SpecauditError("this reward has a schedule, and was not told the training step", hint=hint)
        return int(step or 0)


def load_reward(named: FilePath, *, allow: bool = False) -> Reward:
    """From a YAML file, or as `math`, `constraints`, `code`, `lean`, `FILE.py:FUNCTION` or an address.

    A YAML file runs code or reaches an endpoint only with `allow`. To name one of the others is to allow it.
    """
    text, folder = os.fspath(named), Path()
    if text.lower().endswith((".yaml", ".yml")):
        definition = parse_definition(read_text(Path(text), "reward").removeprefix(BYTE_ORDER_MARK), text)
        folder = Path(text).parent
    else:
        definition, allow = _named(text), True
    files = {one.function.rpartition(":")[0] for _, one in definition.source.walk() if one.function}
    code = {
        name: read_text(folder / name, "function").removeprefix(BYTE_ORDER_MARK) for name in sorted(files)
    }
    return Reward(definition, code, folder, allow)


def _named(text: str) -> Definition:
    if text.lower() in BUILT_IN:
        return Definition(reward=text.lower(), source=Source.model_validate({"kind": text.lower()}))
    if re.match("https?://", text):
        return Definition(reward="endpoint", source=Source(kind="endpoint", endpoint=text))
    if found := re.fullmatch(r".+\.py:(\w{1,100})", text):
        return Definition(reward=found[1], source=Source(kind="function", function=text))
    hint = f"Give a reward's YAML file, FILE.py:FUNCTION, an address, or one of {', '.join(BUILT_IN)}."
    raise SpecauditError(f"“{text[:60]}” names no reward", hint=hint)
