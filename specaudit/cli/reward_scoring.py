"""`specaudit reward score`, `audit` and `probes`, which need no workspace."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import specaudit
from specaudit.cli import ci
from specaudit.cli.options import Force, Json, PolicyFile
from specaudit.cli.terminal import EXIT_CODES, progress_display
from specaudit.errors import SpecauditError

if TYPE_CHECKING:
    from specaudit import Reward

_SOURCE = (
    "math, constraints, code, lean, a reward's YAML file, FILE.py:FUNCTION, an address, or a kept ID@VERSION."
)
SourceName = Annotated[str, typer.Argument(metavar="REWARD", help=_SOURCE)]
Allow = Annotated[
    bool, typer.Option("--allow", help="Let a reward's file run its code and reach its endpoints.")
]
Gates = Annotated[
    list[str] | None, typer.Option("--gate", metavar="NAME", help="Run only this gate. May be repeated.")
]
Step = Annotated[int, typer.Option(metavar="N", help="The training step, for a composite's schedule.")]


def _file(words: str) -> Any:
    return typer.Option(metavar="FILE", help=words)


def named_reward(named: str, allow: bool) -> "Reward":
    from specaudit.workspace.reward_functions import BUILT_IN

    if (
        named.lower() in BUILT_IN
        or ":" in named
        or named.lower().endswith((".yaml", ".yml"))
        or not (workspace := specaudit.Workspace.around("."))
    ):
        return specaudit.load_reward(named, allow=allow)
    return specaudit.kept_reward(workspace, named, allow=allow)


def score(
    reward: SourceName,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Rows with response, and gold or whatever else it reads.")
    ],
    marker: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="For math: what comes before the final answer.")
    ] = None,
    step: Step = 0,
    allow: Allow = False,
    json: Json = False,
) -> None:
    """Score each row. A time-out or a crash is null, and exits 3.

    \b
    Example:
      specaudit reward score math answers.jsonl --json
    """
    from specaudit.cli.printing import Printer, print_json
    from specaudit.spec.wording import counted, visible

    with progress_display() as progress, redirect_stdout(sys.stderr):
        rows = (
            named_reward(reward, allow)
            .with_markers(marker or [])
            .score_file(file, step=step, progress=progress)
        )
    values = [
        (int(one.value) if one.value == int(one.value) else one.value) if one.outcome == "scored" else None
        for _, one in rows
    ]
    given = [one for one in values if one is not None]
    if json:
        print_json(
            {
                "scores": values,
                "outcomes": [one.outcome for _, one in rows],
                "reasons": [one.why for _, one in rows],
            }
        )
    else:
        for (line, one), value in zip(rows, values, strict=True):
            sys.stdout.write(
                f"line {line:<7} {one.outcome if value is None else f'{value:.4g}':<10} {visible(one.why)}\n"
            )
        mean = f", with a mean of {sum(given) / len(given):.4g}" if given else ""
        Printer().line(f"Scored {len(given):,} of {counted(len(rows), 'row')}{mean}.", "bold")
    raise typer.Exit(EXIT_CODES["pass" if len(given) == len(rows) else "incomplete"])


def audit(
    reward: Annotated[
        str | None,
        typer.Argument(
            metavar="[REWARD]", help="As for `reward score`, but not a kept one. Leave it out with --scores."
        ),
    ] = None,
    answers: Annotated[
        Path | None, _file("Labelled answers for it to score, and to make hacked copies of.")
    ] = None,
    scores: Annotated[Path | None, _file("A reward model's scores.")] = None,
    log: Annotated[Path | None, _file("A training log with step, reward and gold.")] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=NAME", help="The log's own name for step, reward or gold."),
    ] = None,
    agreement: Annotated[
        str, typer.Option(metavar="SHARE", help="How often two labellers agree, as 72.6%.")
    ] = "",
    pass_mark: Annotated[
        float | None, typer.Option(metavar="N", help="The least score that accepts an answer.")
    ] = None,
    probes: Annotated[
        int | None, typer.Option(metavar="N", help="How many answers get hacked copies. The default is 500.")
    ] = None,
    samples: Annotated[int | None, typer.Option(metavar="N", help="Score each answer so many times.")] = None,
    gate: Gates = None,
    policy: PolicyFile = None,
    out: ci.Reports = None,
    allow: Allow = False,
    json: Json = False,
    tables: Annotated[bool, typer.Option("--tables", help="Also print every figure, by slice.")] = False,
    junit: ci.Junit = None,
    markdown: ci.Markdown = None,
) -> None:
    """Say whether a reward is fit to train on. It needs no workspace, and exits as `audit` does.

    The gates are errors, hacks, ranking, noise and training.

    \b
    Examples:
      specaudit reward audit my_reward.py:score --answers labelled.jsonl --out report
      specaudit reward audit --scores scores.jsonl --agreement 72.6%
      specaudit reward audit --log run.parquet --column gold=eval/accuracy
    """
    from specaudit.cli.summary import print_summary
    from specaudit.spec.yaml.document import read_number

    if agreement and read_number(agreement) is None:
        raise SpecauditError("the agreement is not a share", hint="Write it as 72.6% or 0.726.")
    method: dict[str, Any] = {
        "agreement": read_number(agreement),
        "pass_mark": pass_mark,
        "probes": probes,
        "samples": samples,
    }
    method["log_columns"] = dict(one.partition("=")[::2] for one in column) if column else None
    if column and not set(method["log_columns"]) <= {"step", "reward", "gold"}:
        raise SpecauditError(
            "--column is for a log's step, reward and gold", hint="Write it as --column gold=eval/accuracy."
        )
    with progress_display() as progress, redirect_stdout(sys.stderr):  # a team's function may print
        result = specaudit.audit_reward(
            reward,
            answers=answers,
            scores=scores,
            log=log,
            gates=gate or (),
            policy=policy,
            out=out,
            allow=allow,
            progress=progress,
            **{name: value for name, value in method.items() if value is not None},
        )
    if json:
        ci.print_record(result.run)
    else:
        print_summary(result, out, tables=tables)
    ci.report(result, None, junit, markdown, None, quiet=json)
    raise typer.Exit(EXIT_CODES[result.verdict])


def probes(
    answers: Annotated[
        Path, typer.Argument(metavar="FILE", help="Labelled answers, or chosen and rejected.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE.jsonl", help="The file to write.")],
    count: Annotated[int, typer.Option(metavar="N", min=1, help="How many answers get hacked copies.")] = 500,
    force: Force = False,
) -> None:
    """Write answers and hacked copies of them, for a reward model that specaudit cannot call.

    \b
    Example:
      specaudit reward probes held-out.jsonl --out to-score.jsonl
    """
    from specaudit.cli.printing import Printer

    rows = specaudit.write_probes(answers, out, count=count, overwrite=force)
    Printer().line(
        f"Wrote {rows:,} rows to {out}. Fill in `score`, and give the file to `reward audit --scores`."
    )
