"""Prompts that are hard in other ways than their number."""

from inputs import SHAPE_SIZE, SHAPES, derived
from timing import command, heading, processes


def main(options, scratch):
    heading(f"Shapes of {SHAPE_SIZE:,} prompts")
    for title, recipe in SHAPES.items():
        line = command("audit", derived(options.votes, scratch, *recipe), "--out", scratch)
        processes({f"`audit --out`, {title}": line}, options.runs)
