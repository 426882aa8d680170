"""The plan of a round as a draft: starting one, and saving it."""

import os
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path

from specaudit.errors import SpecauditError
from specaudit.spec.parts import check_id
from specaudit.spec.rounds import parse_plan
from specaudit.spec.yaml.writing import block
from specaudit.store.files import FilePath, refuse_to_replace, write_file
from specaudit.workspace.folder import Workspace

CONSENT = (
    "My answers, their timing and my reasons are kept under a pseudonym, "
    "and used to train and check language models. "
    "Some tasks are checks with a known answer. Some may be upsetting: I can skip or escalate any of them. "
    "I can have my votes erased by asking whoever runs this round."
)
_STARTER = """\
# yaml-language-server: $schema=../schemas/round.schema.json
{head}\
prompts:
  file: {prompts}
  count: {count}
  # mixture:
  #   topic: {{coding: 50%, cooking: 50%}}
generators:
  # Replies from a column of the prompts' file, or of another `file`.
  # Say how they were decoded, as `settings: temperature=0.8`, unless the file has a column for that.
  - {{name: first-model, column: response_a, settings: ""}}
  - {{name: second-model, column: response_b, settings: ""}}
  # Or asked of a server:
  # - {{name: policy, endpoint: "http://127.0.0.1:8080/v1", temperature: 0.8, max_tokens: 512}}
# gold: known-answers.jsonl
people:
  seats: 3
  # Of the prompts, the share that people label from the start. The rest wait for an AI judge and routing.
  share: 100%
  overlap: {overlap}
  retention: {retention}
  consent: >-
    {consent}
"""


def in_two_years() -> str:
    return str(datetime.now(UTC).date() + timedelta(730))


def starting_plan(name: str, rubric: str, prompts: str = "prompts.jsonl", *, pilot: bool = False) -> str:
    """A pilot is small, and everyone labels all of it, so that it shows where the rubric is unclear."""
    head = block({"round": name, "purpose": "pilot" if pilot else "production", "rubric": rubric})
    values = {
        "count": 50 if pilot else 0,
        "overlap": "100%" if pilot else "20%",
        "retention": in_two_years(),
    }
    file = block({"file": prompts}).partition(":")[2].strip()
    return _STARTER.format(head=head, prompts=file, consent=CONSENT.replace(". ", ".\n    "), **values)


def new_round(
    workspace: Workspace, name: str, rubric: str, prompts: FilePath | None = None, *, pilot: bool = False
) -> Path:
    """Write a plan to edit."""
    check_id(name)
    applied, path = workspace.ledger().published("rubric", rubric), workspace.root / "rounds" / f"{name}.yaml"
    refuse_to_replace(path, overwrite=False)
    write_file(
        path,
        starting_plan(
            name, applied.name, from_plans(workspace, prompts or "prompts.jsonl"), pilot=pilot
        ).encode(),
    )
    return path


def save_plan(workspace: Workspace, text: str, opened: Mapping[Path, str]) -> Path:
    """Under its round's id. It replaces a file only if that is still as it was `opened`."""
    path = workspace.root / "rounds" / f"{parse_plan(text, 'the plan').round}.yaml"
    if path.exists() and path.read_text("utf-8", "replace") != opened.get(path):
        raise SpecauditError(
            "another plan has this id", place=str(path), hint="Start from that plan, or choose another id."
        )
    write_file(path, text.encode())
    return path


def from_plans(workspace: Workspace, file: FilePath) -> str:
    """A path as a plan names it."""
    return Path(os.path.relpath(Path(file).absolute(), workspace.root / "rounds")).as_posix()
