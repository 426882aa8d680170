"""`specaudit repair` and `specaudit dataset repair`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import specaudit
from specaudit.cli.options import (
    Author,
    Benchmarks,
    Dataset,
    Files,
    FileType,
    Json,
    PolicyFile,
    Published,
    Recipes,
    author_of,
)
from specaudit.cli.terminal import EXIT_CODES, progress_display

if TYPE_CHECKING:
    from specaudit.workspace.repairs import Plan

Steps = Annotated[
    list[str] | None,
    typer.Option(
        "--step", metavar="STEP", help="Take this step instead of a proposed plan. May be repeated."
    ),
]


def repair(
    files: Files,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="An empty or new folder. Without it, the plan is only shown."),
    ] = None,
    step: Steps = None,
    layout: Annotated[
        str | None, typer.Option(metavar="NAME", help="votes (the default), dpo, kto, reward or openai.")
    ] = None,
    file_type: FileType = "jsonl",
    recipe: Recipes = None,
    policy: PolicyFile = None,
    benchmark: Benchmarks = None,
    json: Json = False,
) -> None:
    """Propose a repair from what the gates find, say what it costs, and write the result.

    It never changes its input. It exits as an audit of the repaired data would.

    \b
    Steps:
      drop METRIC [SLICE=VALUE]             rebalance METRIC [SLICE[=VALUE]]
      deduplicate                           reweight METRIC [SLICE[=VALUE]]
      decontaminate                         average-orders
      resplit [SPLIT=SHARE...] [by-source]  set-aside JUDGE
      aggregate plurality|majority|unanimous|pooled|weighted

    \b
    Examples:
      specaudit repair train.jsonl test.jsonl --out repaired
      specaudit repair votes.csv --step deduplicate --step "resplit train=90 test=10" --layout dpo --out ready
    """
    from specaudit.cli.printing import Printer
    from specaudit.workspace.repairs import check_output

    if out:
        check_output(out, layout, file_type)
    with progress_display() as progress:
        plan = specaudit.plan_repair(
            files,
            step or (),
            recipe=recipe or (),
            policy=policy,
            parameters={"leakage": {"benchmarks": benchmark}} if benchmark else None,
            progress=progress,
        )
        written = plan.write(out, layout=layout, file_type=file_type, progress=progress) if out else []
    _show(plan, json)
    if not json:
        lines = [[str(one)] for one in written]
        Printer().section(
            "Written",
            [*lines, [f"{out / 'repair.json'} names every row that was dropped, changed or left out."]]
            if out
            else [],
        )
        if not out:
            Printer().line("\nNothing was written. Add --out DIR to write the result.", "dim")
    raise typer.Exit(EXIT_CODES[plan.after.verdict])


def repair_dataset(
    dataset: Dataset,
    step: Steps = None,
    apply: Annotated[bool, typer.Option("--apply", help="Make a version for each step.")] = False,
    policy: Published = None,
    author: Author = None,
    json: Json = False,
) -> None:
    """Propose a repair, or try steps as for `specaudit repair`. Exits as a run of the result would.

    \b
    Examples:
      specaudit dataset repair replies
      specaudit dataset repair replies --step "drop blank" --apply
    """
    from specaudit.cli.printing import Printer

    workspace = specaudit.Workspace.find()
    who = author_of(workspace, author)
    with progress_display() as progress:
        plan = specaudit.plan_dataset_repair(
            workspace, dataset, step or (), policy=policy, author=who, progress=progress
        )
        made = plan.apply(author=who, progress=progress) if apply else []
    _show(plan, json)
    if not json:
        Printer().section("Made, each with a kept run", [[one.name, one.message] for one in made])
        if plan.steps and not apply:
            Printer().line("\nNothing was changed. Add --apply to make a version for each step.", "dim")
    raise typer.Exit(EXIT_CODES[plan.after.verdict])


def _show(plan: "Plan", json: bool) -> None:
    from specaudit.cli.printing import Cell, Printer, print_json, status_text

    if json:
        print_json(plan.record())
        return
    printer, rows = Printer(plan.before.evidence.with_real_names), list[list[Cell]]()
    printer.verdict(plan.after.verdict, plan.headline)
    for notice in plan.before.run.dataset.notices:
        printer.line(notice, "dim")
    for at, taken in enumerate(plan.steps, 1):
        rows.append([f"{at}.", printer.text(taken.repair.title, "bold")])
        rows.append(["", taken.account])
        rows.append(["", printer.text(f"--step {shlex.quote(taken.repair.step)}", "dim")])
    printer.section("Plan", rows)
    if plan.steps:
        before, after = plan.before.run.gates, plan.after.run.gates
        gates: list[list[Cell]] = [
            [name, status_text(before[name].status), status_text(after[name].status)] for name in after
        ]
        printer.table("", ["Gate", "Before", "After"], gates)
    printer.section("Left to do", [[words] for words in plan.left])
