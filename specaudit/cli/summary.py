"""An audit in the terminal: the verdict, a line per gate, then what to do about it."""

from pathlib import Path

from rich.text import Text

from specaudit import Audit
from specaudit.cli.printing import COLOURS, Cell, Printer, status_text
from specaudit.documents.charts import charts, rewards
from specaudit.documents.palette import sign, tone
from specaudit.records import DatasetSummary, GateResult, Run
from specaudit.spec import wording
from specaudit.spec.findings import top_findings

FINDINGS_SHOWN = 6
REWARDS_SHOWN = 5
REJECTIONS_SHOWN = 8
TABLE_ROWS = 25


def print_summary(result: Audit, out: Path | None, *, hint: bool = True, tables: bool = False) -> None:
    run, printer = result.run, Printer(result.evidence.with_real_names)
    print_run(printer, run, tables=tables)
    if hint and out:
        printer.line(f"\nWrote report.html, report.pdf and run.json in {out}")
    elif hint:
        advice = "Add --tables for every figure, or --out DIR for reports with charts and rows."
        advice += " `specaudit gui` opens the data." * (not run.dataset.reward)
        advice += " `specaudit repair` proposes a repair." * (run.verdict == "fail" and bool(result.inputs))
        printer.line(f"\n{advice}", "dim")


def print_run(printer: Printer, run: Run, *, tables: bool) -> None:
    console, text, section = printer.console, printer.text, printer.section
    verdict = Text(f"{sign(run.verdict)} {run.verdict.upper()}", f"bold {COLOURS[tone(run.verdict)]}")
    assessed = f"({wording.assessed_text(run).partition('.')[0]})"
    console.print(verdict, text(run.headline, "bold"), text(assessed), soft_wrap=True)
    for line in [f"{run.dataset.name} · {wording.dataset_text(run.dataset)}", *run.dataset.notices]:
        console.print(text(line, "dim"), soft_wrap=True)
    gates = [
        (status_text(gate.status), text(name, "bold"), text(gate.summary)) for name, gate in run.gates.items()
    ]
    section("", gates + [(text("– Not run", "dim"), text(name, "bold")) for name in run.gates_not_run])

    print_rejections(printer, run.dataset)

    findings, lines = top_findings(run), []
    for _, finding in findings[:FINDINGS_SHOWN]:
        lines += [(status_text(finding.severity), text(finding.title, "bold"))]
        said = [finding.detail, "" if finding.severity == "note" else f"Repair: {finding.repair}"]
        lines += [(Text(), text(words)) for words in said if words]
        if finding.examples:
            lines.append(
                (
                    Text(),
                    text(f"See {', '.join(dict.fromkeys(map(wording.place_text, finding.examples)))}", "dim"),
                )
            )
    if len(findings) > FINDINGS_SHOWN:
        lines.append(
            (Text(), text(f"{len(findings) - FINDINGS_SHOWN} more in the report and in --json.", "dim"))
        )
    section("Findings", lines)

    section(
        "What this data rewards (associations, not causes)",
        [
            (
                text(row.label),
                text(f"wins {row.figure('Wins')}", COLOURS[tone(row.estimate.standing)].replace("dim", "")),
                text(f"({row.figure('95% interval')})", "dim"),
                text(f"applies to {row.figure('Applies to')} of pairs"),
            )
            for gate in run.gates.values()
            for row in rewards(gate)[:REWARDS_SHOWN]
        ],
    )
    for name, gate in run.gates.items() if tables or run.dataset.reward else ():
        _print_figures(printer, name, gate, with_charts=tables)


def print_rejections(printer: Printer, dataset: DatasetSummary) -> None:
    rejections = [
        [printer.text(f"{file.name}, {wording.lines_text(rejection.lines)}: {rejection.reason}")]
        for file in dataset.files
        for rejection in file.rejections
    ]
    more = [[printer.text("The rest are in `audit --json`.", "dim")]] * (len(rejections) > REJECTIONS_SHOWN)
    printer.section("Rejected rows", rejections[:REJECTIONS_SHOWN] + more)


def _print_figures(printer: Printer, name: str, gate: GateResult, *, with_charts: bool) -> None:
    title = wording.gate_title(name)
    for chart in charts(gate) if with_charts else ():
        rows: list[list[Cell]] = [
            [row.label, *map(row.figure, chart.figures), status_text(row.estimate.standing)]
            for row in chart.rows[:TABLE_ROWS]
        ]
        printer.table(f"{title} · {chart.title}", ["", *chart.figures, ""], rows)
        if len(chart.rows) > TABLE_ROWS:
            printer.line(f"  --json has all {len(chart.rows):,} rows.", "dim")
    for listing in gate.tables.values():
        printer.table(
            f"{title} · {listing.title}", listing.columns, wording.listing_cells(listing)[:TABLE_ROWS]
        )
        more = f" --json has all {len(listing.rows):,} rows." * (len(listing.rows) > TABLE_ROWS)
        if words := (listing.caption + more).strip():
            printer.line(f"  {words}", "dim")
