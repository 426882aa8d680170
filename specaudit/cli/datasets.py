"""`specaudit dataset`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import specaudit
from specaudit.cli import ci, data_exports, dataset_tracing, repairs
from specaudit.cli.options import Author, Dataset, Json, Message, Published, Recipes, author_of
from specaudit.cli.terminal import EXIT_CODES, progress_display

app = typer.Typer(
    name="dataset", no_args_is_help=True, help="Keep versions of datasets, and runs of their gates."
)


@app.command()
def add(
    name: Annotated[
        str, typer.Argument(metavar="ID", help="A new id, or one that is there for its next version.")
    ],
    files: Annotated[list[str], typer.Argument(metavar="[SPLIT=]FILE...", help="As for `audit`.")],
    recipe: Recipes = None,
    rubric: Annotated[
        str | None, typer.Option(metavar="ID@VERSION", help="What it was labelled under. It brings its spec.")
    ] = None,
    spec: Annotated[
        str | None, typer.Option(metavar="ID@VERSION", help="For labels made with no rubric.")
    ] = None,
    origin: Annotated[
        str | None,
        typer.Option("--from", metavar="DATASET", help="What it was derived from. Say how with -m."),
    ] = None,
    message: Message = "",
    author: Author = None,
    new_key: Annotated[
        bool, typer.Option("--new-key", help="Make a new key for pseudonyms, if the old one is lost.")
    ] = False,
) -> None:
    """Store files as a version of a dataset, with a pseudonym for each annotator.

    \b
    Example:
      specaudit dataset add replies train.jsonl test.jsonl --rubric support@1.0.0
    """
    from specaudit.cli.printing import Printer
    from specaudit.spec.wording import counted

    workspace, printer = specaudit.Workspace.find(), Printer()
    with progress_display() as progress:
        added = specaudit.add_dataset(
            workspace,
            name,
            files,
            recipe=recipe or (),
            rubric=rubric,
            spec=spec,
            derived_from=origin,
            author=author_of(workspace, author),
            message=message,
            new_key=new_key,
            progress=progress,
        )
    rejected, profile = sum(file.rows_rejected for file in added.files), added.profile
    printer.line(
        f"Added {added.name}: {counted(profile.comparisons, 'comparison')}, "
        f"{counted(profile.judgments, 'judgment')}, {counted(rejected, 'row')} rejected.",
        "bold",
    )
    under = [workspace.ledger().records[digest].name for digest in (added.rubric, added.spec) if digest]
    printer.line(
        f"Labelled under {' and '.join(under)}." if under else "No spec or rubric is recorded for its labels."
    )
    if added.pseudonyms:
        from specaudit.workspace.datasets import pseudonym_key_path

        printer.line(
            f"{counted(len(added.pseudonyms), 'name')} became pseudonyms. Keep a copy of their key, "
            f"out of git: {pseudonym_key_path(added.pseudonym_key)}"
        )
    for notice in added.notices:
        printer.line(notice)
    printer.line(f"Next: specaudit dataset run {name}", "dim")


@app.command()
def restore(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders.")],
) -> None:
    """Put back source files that a clone lacks, so that an approval can cover them.

    \b
    Example:
      specaudit dataset restore train.jsonl test.jsonl
    """
    from specaudit.cli.printing import Printer
    from specaudit.spec.entries import DatasetVersion
    from specaudit.workspace.reproducing import absent_sources

    whole = specaudit.restore_sources(workspace := specaudit.Workspace.find(), files)
    Printer().line(f"All the source files of {', '.join(whole)} are here." if whole else "Kept.")
    ledger = workspace.ledger()
    added = (one for one in ledger.all(DatasetVersion) if one.files)
    absent = [
        [one.name, ", ".join(names)] for one in added if (names := absent_sources(workspace, ledger, one))
    ]
    Printer().section("Still absent", absent)


@app.command("run")
def run_gates(
    dataset: Dataset,
    policy: Published = None,
    gate: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Run only this gate. Those left out block approval."),
    ] = None,
    out: ci.Reports = None,
    author: Author = None,
    json: Json = False,
    findings: ci.Findings = None,
    junit: ci.Junit = None,
    markdown: ci.Markdown = None,
    baseline: ci.Baseline = None,
) -> None:
    """Run the gates under a published policy, and keep the run. Exits as `audit` does.

    \b
    Example:
      specaudit dataset run replies --out reports/replies
    """
    from specaudit.cli.printing import Printer
    from specaudit.cli.summary import print_summary
    from specaudit.workspace.policies import unpublished_policies

    workspace, earlier = specaudit.Workspace.find(), specaudit.load_run(baseline) if baseline else None
    with progress_display() as progress:
        entry, audit = specaudit.run_dataset(
            workspace,
            dataset,
            policy=policy,
            gates=gate or (),
            author=author_of(workspace, author),
            progress=progress,
        )
    if out:
        audit.write_reports(out)
    if json:
        ci.print_record(audit.run)
    else:
        print_summary(audit, out)
        Printer().line(
            f"Kept as {entry.name}, under the policy {audit.run.policy.name}@{audit.run.policy.version}."
        )
    ci.report(audit, findings, junit, markdown, earlier, quiet=json)
    for path in unpublished_policies(workspace, workspace.ledger()):
        print(f"The changes in policies/{path.name} are not in force until it is published.", file=sys.stderr)
    raise typer.Exit(EXIT_CODES[entry.verdict])


@app.command("list")
def list_datasets(
    name: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Only this one, with all its runs.")
    ] = None,
    json: Json = False,
) -> None:
    """List the versions of datasets, with their verdicts and approvals.

    \b
    Example:
      specaudit dataset list replies
    """
    from specaudit.cli.printing import Cell, Printer, print_json, status_text
    from specaudit.spec.entries import DatasetVersion

    snapshot, printer = specaudit.Snapshot(specaudit.Workspace.find()), Printer()
    ledger = snapshot.ledger
    versions = [
        one
        for each in ([ledger.dataset(name).id] if name else ledger.ids("dataset"))
        for one in ledger.versions("dataset", each, DatasetVersion)
    ]
    if json:
        print_json(
            {
                "datasets": [
                    {
                        "dataset": one.name,
                        "digest": one.digest,
                        "standing": snapshot.standing(one).state,
                        "runs": [run.model_dump() | {"digest": run.digest} for run in ledger.runs(one)],
                    }
                    for one in versions
                ]
            }
        )
        return
    if not versions:
        printer.line("There are no datasets yet. Add one with `specaudit dataset add`.")
        return
    rows: list[list[Cell]] = [
        [
            one.name,
            f"{one.profile.comparisons:,}",
            status_text(run.verdict if (run := snapshot.current_run(one)) else "not_run"),
            status_text(snapshot.standing(one).state),
            one.message,
        ]
        for one in versions
    ]
    printer.table("", ["Dataset", "Pairs", "Gates", "Sign-off", "Message"], rows)
    if name:
        runs: list[list[Cell]] = [
            [
                run.digest[:8],
                one.name,
                ledger.records[run.policy].name,
                run.time[:16].replace("T", " "),
                status_text(run.verdict),
                run.headline,
            ]
            for one in versions
            for run in ledger.runs(one)
        ]
        printer.table("Runs", ["Run", "Dataset", "Policy", "Time (UTC)", "Verdict", ""], runs)


app.command()(dataset_tracing.compare)
app.command()(dataset_tracing.pair)


@app.command()
def pseudonyms(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="As the source files spell them.")],
) -> None:
    """Say what annotators are called here, as when a finding names one. It needs the key.

    \b
    Example:
      specaudit dataset pseudonyms rater_1 rater_2
    """
    from specaudit.cli.printing import Printer

    workspace = specaudit.Workspace.find()
    Printer().section("", [[specaudit.pseudonym(workspace, name), name] for name in names])


app.command("repair")(repairs.repair_dataset)
app.command()(data_exports.export)
app.command()(data_exports.withdraw)
