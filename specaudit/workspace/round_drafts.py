"""The plan of a round as a draft: starting one, and saving it."""

import json
import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from specaudit.errors import SpecauditError
from specaudit.spec.parts import check_id
from specaudit.spec.rounds import MAX_REPLIES, parse_plan
from specaudit.spec.yaml.writing import block
from specaudit.store.files import FilePath, refuse_to_replace, write_file
from specaudit.workspace.folder import Workspace

PILOT_SIZE = 50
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
{generators}\
  # Or asked of a server:
  # - {{name: policy, endpoint: "http://127.0.0.1:8080/v1", temperature: 0.8, max_tokens: 512}}
# How many are compared at once. Three or more are ranked.
replies: {replies}
# gold: known-answers.jsonl
people:
  seats: {seats}
  # Of the prompts, the share that people label from the start. The rest wait for an AI judge and routing.
  share: 100%
  overlap: {overlap}
  retention: {retention}
  consent: >-
    {consent}
"""


def in_two_years() -> str:
    return str(datetime.now(UTC).date() + timedelta(730))


def starting_plan(
    name: str,
    rubric: str,
    prompts: str = "prompts.jsonl",
    *,
    pilot: bool = False,
    columns: Sequence[str] = (),
    settings: str = "",
    count: int | None = None,
    seats: int = 3,
) -> str:
    """A pilot is small, and everyone labels all of it, so that it shows where the rubric is unclear."""
    named = dict(zip(columns, columns, strict=True)) or {
        "first-model": "response_a",
        "second-model": "response_b",
    }
    quoted = ([json.dumps(text, ensure_ascii=False) for text in (*pair, settings)] for pair in named.items())
    return _STARTER.format(
        head=block({"round": name, "purpose": "pilot" if pilot else "production", "rubric": rubric}),
        prompts=block({"file": prompts}).partition(":")[2].strip(),
        count=PILOT_SIZE * pilot if count is None else count,
        generators="".join("  - {{name: {}, column: {}, settings: {}}}\n".format(*one) for one in quoted),
        replies=min(max(len(named), 2), MAX_REPLIES),
        seats=seats,
        overlap="100%" if pilot else "20%",
        retention=in_two_years(),
        consent=CONSENT.replace(". ", ".\n    "),
    )


def reply_columns_of(file: FilePath) -> dict[str, bool]:
    """The columns that might hold replies, the longest first, and whether each is likely to."""
    from specaudit.formats.layouts.base import PROMPT_COLUMNS  # slow to load
    from specaudit.formats.recipes.proposal import propose
    from specaudit.workspace.imports import sample_of

    guessed = propose(sample := sample_of(file)).columns
    names = sorted(set(sample.lengths) - set(PROMPT_COLUMNS), key=lambda name: (-sample.lengths[name], name))
    return {name: name in (guessed.get("response_a"), guessed.get("response_b")) for name in names}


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
