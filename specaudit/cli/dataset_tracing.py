"""`specaudit dataset compare` and `pair`."""

from typing import Annotated

import typer

import specaudit
from specaudit.cli.options import Dataset, Json

RunName = Annotated[
    str, typer.Argument(metavar="RUN", help="A dataset, for its latest run, or the start of a run's digest.")
]


def compare(
    before: RunName,
    after: RunName,
    every: Annotated[
        bool, typer.Option("--all", help="Also the metrics that are neither pinned nor beyond a limit.")
    ] = False,
    json: Json = False,
) -> None:
    """Compare two runs or versions, metric by metric.

    \b
    Example:
      specaudit dataset compare replies@1 replies@2
    """
    from specaudit.cli.printing import Printer, print_json, status_text

    workspace, printer = specaudit.Workspace.find(), Printer()
    entries = [workspace.ledger().run(name) for name in (before, after)]
    changes = specaudit.compare_runs(*map(workspace.records.result, entries))
    if json:
        print_json({"metrics": [one.model_dump() | {"change": one.change} for one in changes]})
        return
    for words, entry in zip(("Before", "After"), entries, strict=True):
        printer.line(f"{words}: {entry.id}@{entry.version}, {entry.name}. {entry.headline}.", "bold")
    printer.table(
        "",
        ["Gate", "Before", "After"],
        [
            [
                name,
                *(status_text(one.gates[name].status if name in one.gates else "not_run") for one in entries),
            ]
            for name in entries[0].gates | entries[1].gates
        ],
    )
    printer.table(
        "",
        ["Metric", "Before", "", "After", "", "Points", "Limit"],
        [[one.title, *one.cells()] for one in changes if every or one.matters],
    )


def pair(
    dataset: Dataset,
    wanted: Annotated[str, typer.Argument(metavar="PAIR", help="Its number or key, id=ID, or [FILE]:LINE.")],
    json: Json = False,
) -> None:
    """Trace one pair to its candidates, raw votes, transformations and source line.

    \b
    Example:
      specaudit dataset pair replies train.jsonl:120
    """
    from specaudit.cli.printing import Printer, print_json

    traced, printer = specaudit.trace_pair(specaudit.Workspace.find(), dataset, wanted), Printer()
    if json:
        print_json(traced.model_dump())
        return
    printer.line(traced.headline, "bold")
    printer.line(traced.source_text, "dim")
    replies = [
        [f"Reply {side}" + f" ({one.generator})" * bool(one.generator), one.text]
        for side, one in (("A", traced.a), ("B", traced.b))
    ]
    printer.section("", [*([turn["role"].title(), turn["content"]] for turn in traced.prompt), *replies])
    printer.table("Raw votes", traced.VOTE_HEADER, traced.vote_cells())
    printer.section(
        "Transformations",
        [
            [f"{step.source} → {step.dataset}", f"{step.message}\n{step.effect}"]
            for step in traced.transformations
        ],
    )
