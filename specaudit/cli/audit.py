"""`specaudit audit`."""

from pathlib import Path
from typing import Annotated

import typer

import specaudit
from specaudit.cli import ci
from specaudit.cli.options import Benchmarks, Files, PolicyFile, Recipes
from specaudit.cli.terminal import EXIT_CODES, progress_display


def audit(
    files: Files,
    gate: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Run only this gate, and require it. May be repeated."),
    ] = None,
    recipe: Recipes = None,
    policy: PolicyFile = None,
    out: ci.Reports = None,
    json: ci.RunJson = False,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides which prompts share a fold.")] = 0,
    benchmark: Benchmarks = None,
    embeddings: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL", help="Also look for paraphrases, with a model's folder or hf://OWNER/MODEL."
        ),
    ] = None,
    max_tokens: Annotated[
        int | None, typer.Option(metavar="N", help="The trainer's limit on prompt and reply.")
    ] = None,
    tokenizer: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Count those exactly, with a tokenizer.json or hf://OWNER/MODEL."),
    ] = None,
    current: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="The generator that is being trained. May be repeated."),
    ] = None,
    spec: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The spec whose clauses the data must cover.")
    ] = None,
    tables: ci.Tables = False,
    findings: ci.Findings = None,
    junit: ci.Junit = None,
    markdown: ci.Markdown = None,
    baseline: ci.Baseline = None,
) -> None:
    """Say whether preference data is fit to train on, and why not.

    The gates are shortcuts, order, leakage, integrity, coverage, candidates, agreement, judges and
    traceability. The layout is recognised from the columns: a votes table (prompt, response_a, response_b,
    winner), chosen/rejected, or any that `specaudit recipe list` names. Others take a recipe. Exits 0 for
    pass, 1 for fail, 2 for unusable input and 3 for incomplete.

    \b
    Examples:
      specaudit audit votes.csv
      specaudit audit train=shards/ test=held-out.jsonl --out report
      specaudit audit votes.jsonl --gate agreement --tables
      specaudit audit votes.jsonl --junit gates.xml --markdown summary.md --baseline last/run.json
    """
    given: dict[str, dict[str, object]] = {
        "leakage": {"benchmarks": benchmark, "embeddings": embeddings},
        "integrity": {"max_tokens": max_tokens, "tokenizer": tokenizer},
        "candidates": {"current": current},
    }
    parameters = {
        name: {key: value for key, value in values.items() if value} for name, values in given.items()
    }
    earlier = specaudit.load_run(baseline) if baseline else None
    with progress_display() as progress:
        result = specaudit.audit(
            files,
            gates=gate or (),
            recipe=recipe or (),
            policy=policy,
            out=out,
            seed=seed,
            spec=spec,
            parameters=parameters,
            progress=progress,
        )
    if json:
        ci.print_record(result.run)
    else:
        from specaudit.cli.summary import print_summary

        print_summary(result, out, tables=tables)
    ci.report(result, findings, junit, markdown, earlier, quiet=json)
    raise typer.Exit(EXIT_CODES[result.verdict])


def regrade(
    reports: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that --out wrote.")],
    policy: PolicyFile = None,
    json: ci.RunJson = False,
    tables: ci.Tables = False,
) -> None:
    """Decide an earlier audit again under other limits, without reading the data.

    The result is the one that a new audit of the same data would give. Nothing is written. Exits as
    `audit` does.

    \b
    Example:
      specaudit regrade report --policy stricter.yaml
    """
    from specaudit.cli.printing import Printer
    from specaudit.cli.summary import print_run

    run = specaudit.regrade(reports, policy)
    if json:
        ci.print_record(run)
    else:
        print_run(printer := Printer(), run, tables=tables)
        printer.line(
            f"\nDecided from the figures in {reports}, "
            f"of the data with the digest {run.dataset.digest[:12]}.",
            "dim",
        )
    raise typer.Exit(EXIT_CODES[run.verdict])
