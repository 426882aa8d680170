"""A dataset's way from a file to a card, each step once."""

import os
import subprocess

from inputs import SHAPE_SIZE, SHAPES, derived
from timing import command, heading, processes

WAIVED = "shortcuts, order, leakage, coverage, candidates, traceability; 2999-01-01; timing; simulated"


def main(options, scratch):
    heading(f"A dataset of {SHAPE_SIZE:,} comparisons")
    votes = derived(options.votes, scratch, *SHAPES["as they are"])
    os.environ["SPECAUDIT_KEYS"] = str(scratch / "keys")
    os.chdir(scratch)
    for setup in (["init"], ["key", "new", "lead"], ["key", "new", "auditor"]):
        subprocess.run(command(*setup), check=True, capture_output=True, stdin=subprocess.DEVNULL)
    steps = {
        "audit --findings": ["audit", votes, "--findings", "findings.csv"],
        "repair": ["repair", votes, "--out", "ready"],
        "dataset add": ["data", votes],
        "dataset run": ["data"],
        "dataset pair": ["data", "50000"],
        "dataset export": ["data", "--layout", "dpo", "--out", "export"],
        "sql": ["SELECT split, count(*) FROM comparisons GROUP BY ALL"],
        "signoff submit": ["data", "--as", "lead"],
        "signoff approve": ["data", "--as", "auditor", "--waive", WAIVED],
        "check": ["export", "--signers", "allowed_signers"],
        "bundle": ["data", "--out", "data.zip"],
        "verify": ["data.zip", "--signers", "allowed_signers"],
        "card export": ["data", "--out", "card.pdf"],
    }
    for name, arguments in steps.items():
        words = [] if arguments[0] == name.split()[0] else name.split()
        processes({f"`{name}`": command(*words, *arguments)}, 1)
