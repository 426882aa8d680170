"""The commands that specs and rubrics share for versions and exports."""

from pathlib import Path
from typing import Annotated

import typer

import specaudit
from specaudit.cli.editing import DraftName, Kind, command
from specaudit.cli.options import Author, Force, Json, author_of
from specaudit.errors import SpecauditError

Reference = Annotated[
    str, typer.Argument(metavar="REF", help="A file, an id in this workspace, or ID@VERSION.")
]


def add_versioning(app: typer.Typer, kind: Kind) -> None:
    @command(app, "diff", "support@1.0.0 support --words")
    def diff(
        old: Annotated[
            str, typer.Argument(metavar="OLD", help="A file, an id in this workspace, or ID@VERSION.")
        ],
        new: Annotated[
            str | None,
            typer.Argument(metavar="[NEW]", help="Without it, OLD is compared with its latest version."),
        ] = None,
        words: Annotated[
            bool, typer.Option("--words", help="Show rewording word by word, however much there is.")
        ] = False,
        json: Json = False,
    ) -> None:
        """Say what changed, whether it affects labels, and which version number fits."""
        from specaudit.cli.printing import Printer, print_json
        from specaudit.cli.reviews import print_diff

        after = specaudit.load(new or old, kind)
        if (before := specaudit.load(old, kind) if new else after.latest()) is None:
            raise SpecauditError(f"{old} has no published version to compare with", hint="Name two files.")
        for edition in (before, after):
            edition.check(fully=False)
        changes = after.changes_since(before)
        if json:
            print_json(changes.to_dict())
            return
        printer = Printer()
        print_diff(printer, changes, words=words or len(changes.changes) <= 12)
        if not words and len(changes.changes) > 12:
            printer.line("\nAdd --words to see the rewording.", "dim")

    @command(app, "publish", 'support -m "Claims wait for verification"')
    def publish(
        draft: DraftName,
        message: Annotated[str, typer.Option("--message", "-m", metavar="TEXT", help="Why it changed.")],
        author: Author = None,
        version: Annotated[
            str | None, typer.Option(metavar="X.Y.Z", help="The default follows from the changes.")
        ] = None,
    ) -> None:
        """Record the draft as an immutable version. Exits 1 if it has errors."""
        from specaudit.cli.printing import Printer
        from specaudit.cli.reviews import print_problems

        file, printer = specaudit.open_draft(draft, kind), Printer()
        try:
            plan = specaudit.plan_publishing(file.edition)
        except specaudit.Invalid as invalid:
            print_problems(printer, str(file.path), kind, invalid.problems)
            printer.line("Nothing was published.")
            raise typer.Exit(1) from None
        if not (author := author_of(file.workspace, author)):
            raise SpecauditError(
                "a version needs an author", hint="Add --author NAME, or set git's user.name."
            )
        made = specaudit.publish(file, author=author, message=message, version=version)
        printer.line(f"Published {made.kind} {made.id} {made.version} ({made.digest[:12]}).", "bold")
        if plan.diff:
            printer.line(f"{plan.diff.summary}. {plan.diff.effect}")
        if plan.caution:
            printer.line(plan.caution, "yellow")

    @command(app, "history", "support")
    def history(
        name: Annotated[str | None, typer.Argument(metavar="[ID]", help="Without it, all of them.")] = None,
        json: Json = False,
    ) -> None:
        """List the published versions, the highest first."""
        from specaudit.cli.printing import Printer, print_json

        workspace, printer = specaudit.Workspace.find(), Printer()
        name = specaudit.load(name, kind).model.id if name and not workspace.history(kind, name) else name
        versions = sorted(workspace.history(kind, name), key=lambda one: one.id)
        if json:
            print_json(
                {
                    "versions": [
                        one.model_dump(exclude={"content", "source"}) | {"digest": one.digest}
                        for one in versions
                    ]
                }
            )
        elif not versions:
            printer.line(f"Nothing is published yet. Publish a draft with `specaudit {kind} publish`.")
        else:
            printer.section(
                "",
                [
                    [
                        printer.text(f"{one.id}@{one.version}", "bold"),
                        one.time[:10],
                        one.author,
                        one.effect,
                        one.digest[:12],
                        one.message,
                    ]
                    for one in versions
                ],
            )

    @command(app, "restore", "support@1.0.0")
    def restore(
        version: Annotated[str, typer.Argument(metavar="ID@VERSION", help="The version to bring back.")],
        force: Force = False,
    ) -> None:
        """Make a published version the draft again, comments and all."""
        from specaudit.cli.printing import Printer

        name, _, number = version.partition("@")
        file = specaudit.restore(specaudit.Workspace.find(), kind, name, number or "latest", overwrite=force)
        Printer().line(
            f"{file.path} is version {file.draft.model.version} again. Publish it to make that the latest."
        )

    @command(app, "export", f"support@latest --out {'support' if kind == 'spec' else 'guidelines'}.pdf")
    def export(
        reference: Reference,
        out: Annotated[
            Path, typer.Option(metavar="FILE", help="The file to write. Its ending decides the format.")
        ],
        force: Force = False,
    ) -> None:
        """Write a spec as .md or .pdf; a rubric as guidelines (.md, .pdf) or a judge prompt (.txt)."""
        from specaudit.cli.printing import Printer

        Printer().line(f"Wrote {specaudit.load(reference, kind).export(out, overwrite=force)}.")
