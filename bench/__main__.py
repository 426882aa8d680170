"""Times every feature through the commands, Python and the window, and prints Markdown tables."""

import argparse
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

PARTS = [
    "audits",
    "formats",
    "shapes",
    "pipeline",
    "window",
    "drafts",
    "lineage",
    "rounds",
    "judging",
    "rewards",
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python bench", description=__doc__)
    parser.add_argument("votes", type=Path, help="a large votes table, whose ids are c0, c1 and so on")
    parser.add_argument("data", type=Path, help="a folder with hh-rlhf, model-spec and gsm8k-solutions")
    parser.add_argument("--baseline", help="a command to compare with, which is given the votes")
    parser.add_argument("--also", type=Path, action="append", default=[], help="another table to audit once")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--part", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.part:
        # A child's peak memory starts from its parent's, so each part has a process of its own.
        for part in options.only or PARTS:
            subprocess.run([sys.executable, *sys.argv, "--part", part], check=True)
        return
    options.votes, options.data = options.votes.absolute(), options.data.absolute()
    with tempfile.TemporaryDirectory() as scratch:
        import_module(options.part).main(options, Path(scratch))


main()
