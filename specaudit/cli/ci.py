"""The options by which a run of the gates is reported: in files, to a CI system or to a vendor."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from specaudit import Audit, Run

Reports = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Write run.json, report.pdf and report.html here.")
]
RunJson = Annotated[bool, typer.Option("--json", help="Print the run record instead of the summary.")]
Tables = Annotated[bool, typer.Option("--tables", help="Also print every gate's figures and tables.")]
Junit = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a JUnit XML report.")]


def _sheet(path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".csv", ".xlsx"):
        raise typer.BadParameter("end the name with .csv or .xlsx")
    return path


Findings = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", callback=_sheet, help="Write the rows behind each finding, as .csv or .xlsx."
    ),
]
Markdown = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a summary in Markdown.")]
Baseline = Annotated[
    Path | None, typer.Option(metavar="RUN.json", help="Say what changed since this earlier run.")
]


def report(
    audit: "Audit",
    findings: Path | None,
    junit: Path | None,
    markdown: Path | None,
    baseline: "Run | None",
    *,
    quiet: bool,
) -> None:
    if findings:
        audit.write_findings(findings)
    if junit:
        audit.write_junit(junit)
    if markdown:
        audit.write_summary(markdown, baseline)
    if baseline and not quiet:
        from specaudit.cli.printing import Printer
        from specaudit.spec.comparison import HEADER, baseline_notes, compare_runs

        printer = Printer()
        printer.section("Against the baseline", [[note] for note in baseline_notes(baseline, audit.run)])
        if moved := [
            [one.gate, one.title, *one.cells()] for one in compare_runs(baseline, audit.run) if one.moved
        ]:
            printer.table("", ["Gate", "Metric", *HEADER], moved)


def print_record(run: "Run") -> None:
    """As bytes, so that it is run.json whatever the terminal's encoding."""
    sys.stdout.buffer.write(run.to_json().encode())
