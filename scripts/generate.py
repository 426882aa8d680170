"""Rewrite the files that derive from the code: the schemas, and the reference pages in docs/."""

import json
from pathlib import Path

import typer
from pydantic import TypeAdapter

from specaudit.cli.main import app
from specaudit.gates.catalogue import ALL_GATES, policy_schema
from specaudit.lineage.views import QUERIES, VIEWS
from specaudit.records import Run
from specaudit.spec.draft import schema_of
from specaudit.spec.entries import DatasetVersion, ModelVersion, PolicyVersion, RunEntry
from specaudit.spec.recipe import recipe_schema
from specaudit.spec.reward_checks import definition_schema
from specaudit.spec.rewards import RewardVersion
from specaudit.spec.rounds import RoundEntry, plan_schema
from specaudit.spec.statements import Statement
from specaudit.spec.versions import Version
from specaudit.spec.wording import limit_text, parameter_text
from specaudit.workspace.policies import load_policy

ROOT = Path(__file__).parent.parent
NOTICE = "<!-- Written by scripts/generate.py. -->"


def schema(content: dict[str, object]) -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | content, indent=2, ensure_ascii=False) + "\n"


def command_reference() -> str:
    lines = [NOTICE, "# Commands", ""]

    def describe(command, parent):
        context = command.context_class(command, info_name=command.name, parent=parent, terminal_width=110)
        for inner in getattr(command, "commands", {}).values():
            describe(inner, context)
        if not hasattr(command, "commands"):
            title = context.command_path.removeprefix("specaudit ")
            lines.extend([f"## {title}", "", "```text", command.get_help(context), "```", ""])

    describe(typer.main.get_command(app), None)
    return "\n".join(lines)


def metric_reference() -> str:
    lines, policy = (
        [
            NOTICE,
            "# Metrics",
            "",
            "Pinned metrics are in bold. [gates.md](gates.md) explains the statuses.",
            "",
        ],
        load_policy(),
    )
    for name, gate in ALL_GATES.items():
        lines += [f"## {name}", "", f"{gate.question} {gate.method}", ""]
        lines += ["| Metric | Meaning | Default limit |", "|---|---|---|"]
        for measure in gate.measures:
            limit = limit_text(policy.gates[name].limits.get(measure.limit or measure.name), measure.unit)
            title = f"**`{measure.name}`**" if measure.pinned else f"`{measure.name}`"
            lines.append(
                f"| {title} | {measure.meaning} | {limit}{f' (`{measure.limit}`)' * bool(measure.limit)} |"
            )
        if defaults := gate.parameters().model_dump():
            lines += [
                "",
                "Parameters: "
                + ", ".join(f"`{key}` ({parameter_text(value)})" for key, value in defaults.items())
                + ".",
            ]
        lines.append("")
    return "\n".join(lines)


def view_reference() -> str:
    lines = [
        NOTICE,
        "# SQL views",
        "",
        "What `specaudit sql` and the window's [console](lineage.md#sql) can query.",
        "",
    ]
    lines += ["| View | Each row is | Columns |", "|---|---|---|"]
    lines += [
        f"| `{name}` | {view.row[0].upper()}{view.row[1:]} | {', '.join(view.names)} |"
        for name, view in VIEWS.items()
    ]
    lines += ["", "## Saved queries", "", "| `--saved` | Shows |", "|---|---|"]
    return "\n".join([*lines, *(f"| `{name}` | {title} |" for name, (title, _) in QUERIES.items()), ""])


def generated() -> dict[str, str]:
    return {
        "schemas/specaudit_schemas/policy.schema.json": schema(policy_schema()),
        "schemas/specaudit_schemas/run.schema.json": schema(Run.model_json_schema(mode="serialization")),
        "schemas/specaudit_schemas/spec.schema.json": schema(dict(schema_of("spec"))),
        "schemas/specaudit_schemas/rubric.schema.json": schema(dict(schema_of("rubric"))),
        "schemas/specaudit_schemas/record.schema.json": schema(
            TypeAdapter(
                Version
                | PolicyVersion
                | DatasetVersion
                | RoundEntry
                | RewardVersion
                | RunEntry
                | ModelVersion
                | Statement
            ).json_schema(mode="serialization")
        ),
        "schemas/specaudit_schemas/card.schema.json": schema(dict(schema_of("card"))),
        "schemas/specaudit_schemas/recipe.schema.json": schema(dict(recipe_schema())),
        "schemas/specaudit_schemas/round.schema.json": schema(dict(plan_schema())),
        "schemas/specaudit_schemas/reward.schema.json": schema(dict(definition_schema())),
        "docs/views.md": view_reference(),
        "docs/commands.md": command_reference(),
        "docs/metrics.md": metric_reference(),
    }


if __name__ == "__main__":
    for path, content in generated().items():
        (ROOT / path).write_text(content, "utf-8")
