"""`specaudit reward`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import specaudit
from specaudit.cli import ci, datasets, reward_scoring
from specaudit.cli.options import Author, Force, Json, Message, Published, author_of
from specaudit.cli.reward_scoring import Allow, Gates, SourceName, named_reward
from specaudit.cli.terminal import progress_display

if TYPE_CHECKING:
    pass

app = typer.Typer(name="reward", no_args_is_help=True, help="Define, score, audit and export reward sources.")


def _ask_task() -> str:
    from specaudit.workspace.reward_guide import QUESTIONS

    if typer.confirm(QUESTIONS["checkable"]):
        return (
            str(typer.prompt("What does it check: math, code, lean or constraints?", default="math"))
            .strip()
            .lower()
        )
    return "listable" if typer.confirm(QUESTIONS["listable"]) else "preference"


@app.command()
def new(
    name: Annotated[str, typer.Argument(metavar="ID")],
    spec: Annotated[str, typer.Option(metavar="ID[@VERSION]", help="The published spec that it serves.")],
    task: Annotated[
        str,
        typer.Option(
            metavar="KIND",
            help="math, code, lean, constraints, listable or preference. Asked for if left out.",
        ),
    ] = "",
    cite: Annotated[
        list[str] | None, typer.Option(metavar="CLAUSE", help="A clause that it measures. May be repeated.")
    ] = None,
) -> None:
    """Propose a kind of reward and its controls, and write a definition to edit.

    \b
    Example:
      specaudit reward new sums --spec assistant --task math --cite be_accurate
    """
    from specaudit.cli.printing import Printer
    from specaudit.workspace.reward_guide import PROPOSALS

    workspace, printer = specaudit.Workspace.find(), Printer()
    workspace.ledger().published("spec", spec)
    path = specaudit.new_reward(workspace, name, task := task or _ask_task(), spec, cite)
    printer.line(f"Use {PROPOSALS[task].kind}.", "bold")
    printer.line(f"{PROPOSALS[task].controls}\nWrote {path}.")
    printer.line(f"Next: name its evidence there, and run `specaudit reward add rewards/{path.name}`.", "dim")


for command in (reward_scoring.score, reward_scoring.audit, reward_scoring.probes):
    app.command()(command)


@app.command()
def add(
    file: Annotated[Path, typer.Argument(metavar="FILE.yaml", help="Its definition.")],
    allow: Allow = False,
    message: Message = "",
    author: Author = None,
) -> None:
    """Score its evidence, and keep both as the next version of a reward.

    \b
    Example:
      specaudit reward add rewards/sums.yaml
    """
    from specaudit.cli.printing import Printer

    workspace, printer = specaudit.Workspace.find(), Printer()
    with progress_display() as progress:
        added = specaudit.add_reward(
            workspace,
            file,
            allow=allow,
            author=author_of(workspace, author),
            message=message,
            progress=progress,
        )
    printer.line(f"Added {added.name}.", "bold")
    printer.section("", added.facts(workspace.ledger().entry(added.spec or "").name).items())
    printer.line(f"Next: specaudit reward run {added.id}", "dim")


@app.command("run")
def run_gates(
    reward: Annotated[
        str, typer.Argument(metavar="REWARD", help="Its id for the latest version, or ID@VERSION.")
    ],
    policy: Published = None,
    gate: Gates = None,
    out: ci.Reports = None,
    author: Author = None,
    json: Json = False,
) -> None:
    """Run the gates on a kept reward's stored scores, and keep the run. `specaudit signoff` then takes it.

    \b
    Example:
      specaudit reward run sums --out reports/sums
    """
    datasets.run_gates(
        specaudit.Workspace.find().ledger().reward(reward).digest, policy, gate, out, author, json
    )


@app.command("list")
def list_rewards(json: Json = False) -> None:
    """List the kept versions, with their verdicts and standing."""
    from specaudit.cli.printing import Printer, print_json, status_text

    answer = specaudit.Snapshot(specaudit.Workspace.find()).sql(
        "SELECT reward, kind, spec, verdict, standing FROM rewards", None
    )
    if json:
        print_json([dict(zip(answer.columns, row, strict=True)) for row in answer.rows])
    elif answer.rows:
        rows = ([*row[:3], status_text(row[3] or "not_run"), status_text(row[4])] for row in answer.rows)
        Printer().table("", ["Reward", "Kind", "Spec", "Gates", "Standing"], rows)
    else:
        Printer().line("There is none yet. Start one with `specaudit reward new`.")


@app.command()
def export(
    reward: SourceName,
    out: Annotated[Path, typer.Option(metavar="FILE.py", help="The file to write.")],
    force: Force = False,
) -> None:
    """Write a reward function that TRL and verl can call. `specaudit check` knows a kept reward's.

    \b
    Example:
      specaudit reward export sums@1 --out sums_reward.py
    """
    from specaudit.cli.printing import Printer

    loaded = named_reward(reward, False)
    specaudit.export_reward(loaded, out, overwrite=force)
    Printer().line(f"Wrote {out}, with `reward` for TRL and `compute_score` for verl.")
    for need in loaded.source.permissions():
        Printer().line(f"Calling it will {need}.", "yellow")
