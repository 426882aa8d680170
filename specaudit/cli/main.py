"""The entry point, and the one place where errors become messages and exit codes."""

import io
import logging
import sys
import traceback
from typing import Annotated

import typer

from specaudit.cli import (
    audit,
    cards,
    datasets,
    demo,
    judging,
    keys,
    lineage,
    models,
    policies,
    recipes,
    repairs,
    rewards,
    rounds,
    rubrics,
    signoff,
    specs,
    trust,
    validate,
    window,
)
from specaudit.cli.terminal import EXIT_CODES, INTERNAL_ERROR, UNUSABLE, print_error
from specaudit.errors import OUT_OF_MEMORY, Absent, Mismatch, SpecauditError
from specaudit.version import __version__
from specaudit.work import settle_in

app = typer.Typer(
    name="specaudit",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (
    audit.audit,
    audit.regrade,
    repairs.repair,
    judging.judge,
    judging.revise,
    demo.demo,
    window.gui,
    specs.init,
    validate.validate,
    lineage.status,
    lineage.lineage,
    lineage.sql,
    trust.verify,
    trust.check,
    trust.bundle,
):
    app.command()(command)
for group in (
    specs.app,
    rubrics.app,
    rounds.app,
    datasets.app,
    rewards.app,
    recipes.app,
    policies.app,
    models.app,
    keys.app,
    signoff.app,
    cards.app,
):
    app.add_typer(group)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"specaudit {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
    debug: Annotated[bool, typer.Option("--debug", help="Print the traceback of an internal error.")] = False,
) -> None:
    """Audit preference data before a model is trained on it.

    \b
    Start with:
      specaudit demo
      specaudit audit votes.jsonl --out report
    """
    if debug:
        logging.basicConfig()
        logging.getLogger("specaudit").setLevel(logging.DEBUG)


def main() -> None:
    settle_in()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="specaudit")
    except SpecauditError as error:
        print_error(error)
        sys.exit({Mismatch: EXIT_CODES["fail"], Absent: EXIT_CODES["incomplete"]}.get(type(error), UNUSABLE))
    except MemoryError:
        print_error(OUT_OF_MEMORY)
        sys.exit(UNUSABLE)
    except Exception as error:
        if logging.getLogger("specaudit").isEnabledFor(logging.DEBUG):
            traceback.print_exc()
        hint = (
            "This is a fault in specaudit, not in your data. `specaudit --debug ...` shows where, "
            "for a bug report."
        )
        print_error(SpecauditError(f"internal error ({type(error).__name__}: {error})", hint=hint))
        sys.exit(INTERNAL_ERROR)
