"""A full audit, large and small, beside the baseline."""

import shlex

from timing import command, heading, processes, program

STRICTER = "name: stricter\nversion: 1\ngates: {shortcuts: {limits: {longer_wins: {max: 55%}}}}\n"


def main(options, scratch):
    heading("Audits")
    (policy := scratch / "policy.yaml").write_text(STRICTER)
    small, votes = options.data / "hh-rlhf/harmless-base/test.jsonl.gz", options.votes
    lines = {
        "`--help`": command("--help"),
        "`audit --out`, hh-rlhf": command("audit", small, "--out", scratch),
    }
    lines |= {"Baseline": [*shlex.split(options.baseline), str(votes)]} if options.baseline else {}
    lines |= {
        "`audit --out`": command("audit", votes, "--out", scratch),
        "`regrade`, under another policy": command("regrade", scratch, "--policy", policy),
        "Python: `audit`": program("specaudit.audit(sys.argv[1])", votes),
    }
    processes(lines, options.runs)
    for other in options.also:
        processes({f"`audit --out`, {other.name}": command("audit", other, "--out", scratch)}, 1)
