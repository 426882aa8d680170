"""A round of labelling, with simulated votes."""

import os
import sys
from pathlib import Path

import specaudit
from timing import call, command, heading, processes

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from labelling import label, prompts, write_plan

PROMPTS = 5000


def main(options, scratch):
    heading(f"A round of {PROMPTS:,} prompts")
    os.environ["SPECAUDIT_KEYS"] = str(scratch / "keys")
    plan = write_plan(workspace := specaudit.Workspace.init(scratch), prompts(PROMPTS), people="seats: 1")
    os.chdir(scratch)
    processes({"`round open`": command("round", "open", plan)}, 1, memory=False)
    desk = label(specaudit.find_round(workspace, "first").desk("simulated"), most=PROMPTS - 100)
    call("Python: one vote, on disk", lambda: desk.vote(desk.next(), specaudit.Answer(choice="a")))
    label(desk)
    processes(
        {f"`round {name}`": command("round", name, "first") for name in ("status", "close")}, 1, memory=False
    )
