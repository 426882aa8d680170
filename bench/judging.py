"""An AI judge, against a local server that takes 200 ms to answer."""

import multiprocessing
import sys
import time
from pathlib import Path

import specaudit
from timing import call, heading

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from servers import serving
from simulate import clean_votes, write_jsonl

PAIRS, LATENCY, CONCURRENCY = 1600, 0.2, 32


def serve(connection):
    with serving(lambda request: time.sleep(LATENCY) or "A short critique. [[A]]") as server:
        connection.send(server.url)
        connection.recv()


def main(options, scratch):
    heading("An AI judge")
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(theirs,), daemon=True).start()
    endpoint = specaudit.Endpoint(ours.recv(), "model", concurrency=CONCURRENCY)
    path, least = write_jsonl(scratch / "pairs.jsonl", clean_votes(PAIRS)), 2 * PAIRS * LATENCY / CONCURRENCY
    for name in (
        f"{2 * PAIRS:,} requests, of which the server takes {least:.0f} s",
        "Again, from the archive",
    ):
        call(name, specaudit.judge_file(path, endpoint, scratch / "votes.jsonl").run, 1)
