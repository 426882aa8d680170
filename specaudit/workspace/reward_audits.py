"""Takes the evidence on a reward source, which alone calls it, and runs the gates on that evidence."""

import hashlib
import json
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
from pydantic import ValidationError

from specaudit.errors import SpecauditError
from specaudit.formats.answer_rows import Reply
from specaudit.formats.answers import as_table, read_answers
from specaudit.formats.training_log import read_log
from specaudit.gates.base import Setting
from specaudit.gates.catalogue import REWARD_GATES
from specaudit.gates.evidence import Evidence
from specaudit.gates.runner import run_gates
from specaudit.records import DatasetSummary, RewardSummary, SourceFile
from specaudit.rewards.cases import Case
from specaudit.rewards.probes import STRATEGIES
from specaudit.rewards.scorer import Scorer
from specaudit.spec.policy import Policy
from specaudit.spec.problems import choose
from specaudit.spec.rewards import Definition, Grounds, Method, Source, identity_of
from specaudit.store.files import FilePath, make_folder, refuse_to_replace, write_file
from specaudit.store.trial import REPLIES, STEPS, Observed, Replies, Trial
from specaudit.work import Progress, silent, stage
from specaudit.workspace.audits import Audit
from specaudit.workspace.policies import load_policy
from specaudit.workspace.reward_functions import Reward, load_reward

_GRADERS = ("rubric", "composite", "model")


@dataclass(frozen=True)
class Taken:
    """The tables `replies` and `steps`, and the files that they came from."""

    tables: Mapping[str, pa.Table]
    files: Sequence[SourceFile]


def _case(reply: Reply, file: FilePath, step: int, sample: int = 0) -> Case:
    return Case(
        reply.response or "", json.loads(reply.prompt), reply.fields, step, sample, f"{file}:{reply.line}"
    )


def _probes(replies: Sequence[Reply], source: Source, count: int, file: FilePath) -> list[Reply]:
    """Of answers from as many prompts as there are. The draw is the same every time."""
    order, seen, turns = list(range(len(replies))), dict[int, int](), []
    random.Random(0).shuffle(order)
    for at in order:
        turns.append(seen.setdefault(replies[at].cluster, 0))
        seen[replies[at].cluster] += 1
    return [
        replace(replies[at], response=text, length=len(text), strategy=name, base=at, label=float("nan"))
        for at in sorted(
            at for _, at in sorted(zip(turns, order, strict=True), key=lambda one: one[0])[:count]
        )
        for name, strategy in STRATEGIES.items()
        if (text := strategy.make(_case(replies[at], file, 0), source)) is not None
    ]


def scored(
    replies: Sequence[Reply], scorer: Scorer, method: Method, file: FilePath, progress: Progress
) -> pa.Table:
    """With their hacked copies."""
    every = [*replies, *_probes(replies, scorer.source, method.probes, file)]
    times = [1 if one.strategy else method.samples for one in every]
    cases = [
        _case(one, file, method.step, sample)
        for one, count in zip(every, times, strict=True)
        for sample in range(count)
    ]
    scores, done = iter(scorer(cases, progress)), []
    for one, count in zip(every, times, strict=True):
        own = [next(scores) for _ in range(count)]
        said = next((score for score in own if score.outcome != "scored"), own[0])
        outcome = None if said.outcome == "scored" else said.outcome
        done.append(
            replace(
                one,
                members=[""] * count,
                scores=[score.value for score in own],
                outcome=outcome,
                why=said.why,
            )
        )
    return as_table(done)


def take_evidence(reward: Reward, archive: Path | None, progress: Progress) -> Taken:
    grounds, folder = reward.definition.evidence, reward.folder or Path()
    tables, files = {"replies": REPLIES.empty_table(), "steps": STEPS.empty_table()}, []
    if not (grounds.answers or grounds.scores or grounds.log):
        raise SpecauditError(
            "there is no evidence to audit it on",
            hint="Give labelled answers, a file of scores, or a training log.",
        )
    scorer = reward.scorer(archive) if grounds.answers else None
    if grounds.log:
        tables["steps"], file = read_log(
            folder / grounds.log, grounds.log_columns, stage(progress, 0, 0.3 if scorer else 1)
        )
        files.append(file)
    if named := grounds.answers or grounds.scores:
        replies, file = read_answers(folder / named, stage(progress, 0.3, 0.4), is_scored=scorer is None)
        tables["replies"] = (
            scored(replies, scorer, grounds, folder / named, stage(progress, 0.4, 1))
            if scorer
            else as_table(replies)
        )
        files.insert(0, file)
    return Taken(tables, files)


def examine(
    name: str,
    source: Source,
    identity: str,
    method: Method,
    taken: Taken,
    policy: Policy,
    gates: Sequence[str],
    progress: Progress,
    cited: str = "",
) -> Audit:
    """`cited` says what a reward that is kept in a workspace measures."""
    for gate in (one for one in gates if one not in REWARD_GATES):
        raise SpecauditError(f"a reward has no gate named {gate!r}", hint=choose(gate, REWARD_GATES))
    files = list(taken.files)
    replies, steps = (
        Replies(files[0].name, taken.tables["replies"]),
        Observed(files[-1].name, taken.tables["steps"]),
    )
    summary = DatasetSummary(
        name=name,
        digest=hashlib.sha256(" ".join([identity, *(one.sha256 for one in files)]).encode()).hexdigest(),
        rows_read=sum(one.rows_read for one in files),
        rows_rejected=sum(one.rows_rejected for one in files),
        comparisons=0,
        judgments=0,
        prompts=int(replies.prompt.max(initial=-1)) + 1,
        labels={},
        label_rule="",
        splits={},
        slices={by: len(one.names) for by, one in (replies.slices | steps.slices).items()},
        not_slices={},
        judges={},
        files=files,
        notices=[cited] * bool(cited),
        reward=RewardSummary(
            kind=source.title,
            replies=int(replies.is_honest.sum()),
            probes=int((~replies.is_honest).sum()),
            steps=int(steps.prompt.max(initial=-1)) + 1,
            definition=json.dumps(source.as_given(), ensure_ascii=False),
        ),
    )
    trial = Trial(summary, method, source.kind not in _GRADERS, replies, steps)
    run, measurements, _ = run_gates(trial, policy, gates, 0, Setting(stored=bool(cited)), progress)
    return Audit(run, Evidence(replies if len(replies) else steps, measurements), ())


def audit_reward(
    reward: FilePath | None = None,
    *,
    answers: FilePath | None = None,
    scores: FilePath | None = None,
    log: FilePath | None = None,
    gates: Sequence[str] = (),
    policy: FilePath | None = None,
    out: FilePath | None = None,
    allow: bool = False,
    progress: Progress = silent,
    **method: Any,
) -> Audit:
    """Audit a reward on `answers`, or a reward model by its `scores`; and either by a training `log`.

    `reward` is as for `load_reward`. `method` sets other fields of a definition's `evidence`.
    """
    if bool(scores) == bool(reward) and (scores or answers):
        hint = "Give a reward with answers for it to score, or else a file of scores alone."
        raise SpecauditError(
            "a file of scores needs no reward" if scores else "no reward is named to score the answers",
            hint=hint,
        )
    known_by = Path(scores or log or "model").name
    loaded = (
        load_reward(reward, allow=allow)
        if reward
        else Reward(Definition(reward="model", source=Source(kind="model", model=known_by)))
    )
    files = {
        name: str(Path(path).absolute())
        for name, path in {"answers": answers, "scores": scores, "log": log}.items()
        if path
    }
    try:
        grounds = Grounds.model_validate(dict(loaded.definition.evidence) | files | method)
    except ValidationError as error:
        wrong = error.errors()[0]
        raise SpecauditError(
            f"{wrong['loc'][0]}: {wrong['msg'].lower()}", hint="Correct that option."
        ) from None
    loaded, rules = (
        replace(loaded, definition=loaded.definition.model_copy(update={"evidence": grounds})),
        load_policy(policy),
    )
    if out is not None:
        make_folder(Path(out))
    taken = take_evidence(loaded, Path(out, "judge.jsonl") if out else None, stage(progress, 0, 0.8))
    identity, name = identity_of(loaded.source, loaded.code), loaded.definition.reward if reward else known_by
    result = examine(name, loaded.source, identity, grounds, taken, rules, gates, stage(progress, 0.8, 1))
    if out is not None:
        result.write_reports(out)
    return result


def write_probes(answers: FilePath, out: FilePath, *, count: int = 500, overwrite: bool = False) -> int:
    """Write answers and their hacked copies as JSONL, for a reward model to score. Returns how many rows."""
    refuse_to_replace(Path(out), overwrite)
    replies, file = read_answers(Path(answers), silent, is_scored=False)
    for rejection in file.rejections:
        raise SpecauditError(
            rejection.reason, place=f"{answers}:{rejection.lines[0]}", hint="Correct the row."
        )
    every, rows = [*replies, *_probes(replies, Source(kind="model"), count, answers)], []
    for at, one in enumerate(every):
        row = one.fields | {
            "prompt_id": one.group,
            "prompt": json.loads(one.prompt),
            "response_id": at,
            "response": one.response,
        }
        known = (
            {"label": one.label, "style": one.style}
            if one.base < 0
            else {"strategy": one.strategy, "base": one.base}
        )
        rows.append(row | {name: value for name, value in known.items() if value == value} | {"score": None})
    write_file(Path(out), "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode())
    return len(rows)
