"""The same votes in the other formats."""

from inputs import FORMATS, derived
from timing import command, heading, processes


def main(options, scratch):
    heading("Formats")
    for title in ["JSONL", *FORMATS]:
        path = derived(options.votes, scratch, *FORMATS[title]) if title in FORMATS else options.votes
        processes({f"`audit --out`, {title}": command("audit", path, "--out", scratch)}, options.runs)
        (scratch / path.name).unlink(missing_ok=True)
