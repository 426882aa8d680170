import json
import os
import subprocess
import sys
from pathlib import Path

import specaudit
from simulate import clean_votes, write_jsonl
from specaudit.store.locks import scratch_in

WORK = {"importing", "repairing", "labelling", "publishing", "signing"}
TESTS = Path(__file__).parent.parent


def suffered(*arguments, within=()):
    command = [*within, sys.executable, TESTS / "faults/victim.py", *map(str, arguments)]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": str(TESTS)}
    )
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    found = json.loads(done.stdout)
    assert found["faults"] == []
    return {tuple(end.split()) for end in found["ends"]}


def test_after_200_kills_the_workspace_verifies_and_nothing_acknowledged_is_lost(tmp_path):
    assert suffered("kill", tmp_path, 200) >= {(work, "-9") for work in WORK}


def test_a_full_disk_is_an_error_that_loses_nothing(tmp_path, sandbox):
    (disk := tmp_path / "disk").mkdir()
    small = ["bwrap", "--dev-bind", "/", "/", "--size", str(2 << 20), "--tmpfs", disk]
    assert suffered("full", tmp_path, 25, disk, within=small) >= {(work, "2") for work in WORK}


def test_what_a_killed_process_left_is_removed_and_what_a_live_one_holds_is_not(workspace, tmp_path):
    sources = workspace.root / "data/sources"
    program = (
        "import os, pathlib, sys; from specaudit.store.locks import scratch_in\n"
        "with scratch_in(pathlib.Path(sys.argv[1])) as folder: (folder / 'dead').touch(); os._exit(1)"
    )
    with scratch_in(sources) as live:
        subprocess.run([sys.executable, "-c", program, sources])
        assert list(sources.rglob("dead"))
        specaudit.add_dataset(workspace, "data", write_jsonl(tmp_path / "rows.jsonl", clean_votes(5)))
        assert (list(sources.rglob("dead")), live.is_dir()) == ([], True)


def test_no_split_of_a_repair_appears_before_all_are_whole(tmp_path):
    rows = [*clean_votes(20, split="train"), *clean_votes(20, 1, split="test")]
    plan, out = specaudit.plan_repair(write_jsonl(tmp_path / "rows.jsonl", rows)), tmp_path / "out"
    seen = []
    plan.write(out, progress=lambda step, done: seen.extend(out.glob("*.jsonl")))
    assert (seen, sorted(path.name for path in out.glob("*.jsonl"))) == ([], ["test.jsonl", "train.jsonl"])
