"""Does each kind of write in a forked process, under a fault, and prints what is wrong afterwards.

python victim.py kill|full FOLDER ATTEMPTS [DISK]
"""

import json
import os
import random
import shutil
import signal
import sys
import threading
import time
import traceback
from collections import Counter
from pathlib import Path

import specaudit
from labelling import opened
from simulate import clean_votes, longer, write_jsonl
from team import Team

FILE_EVENTS = {"open", "os.rename", "os.remove", "os.mkdir", "os.chmod", "fcntl.flock", "shutil.copyfile"}


def importing(workspace, team):
    if "new" not in workspace.ledger().ids("dataset"):
        yield specaudit.add_dataset(workspace, "new", team.outside / "new.jsonl").digest


def repairing(workspace, team):
    yield from (
        one.digest
        for one in specaudit.plan_dataset_repair(workspace, "data", steps=["drop duplicates"]).apply()
    )


def labelling(workspace, team):
    desk = specaudit.find_round(workspace, "first").desk("one.rater@example.org")
    desk.consent()
    for _ in range(3):
        yield desk.vote(desk.next(), specaudit.Answer(choice="a")).id


def publishing(workspace, team):
    file = specaudit.open_draft(workspace.root / "specs/support.yaml")
    for _ in range(2):
        file.draft = file.draft.set("title", f"Support {len(workspace.ledger().records)}")
        yield specaudit.publish(file, author="Policy team", message="Retitled").digest


def signing(workspace, team):
    yield specaudit.submit(workspace, "data", team.keys["lead"], message="Ready").digest
    yield specaudit.refuse(workspace, "data", team.keys["auditor"], message="Not yet").digest


WORK = [importing, repairing, labelling, publishing, signing]


def prepared(folder):
    rows = [row | {"winner": longer(row), "judge": "one.rater@example.org"} for row in clean_votes(20)]
    team = Team(folder).add([*rows, rows[0] | {"id": "again"}])
    write_jsonl(folder / "new.jsonl", clean_votes(20, 1, judge="one.rater@example.org"))
    opened(team.workspace)
    return team


def in_child(work, workspace, team, before):
    """What it acknowledged, and how it ended."""
    read, write = os.pipe()
    if not (child := os.fork()):
        try:
            before()
            for acknowledged in work(workspace, team):
                os.write(write, f"{acknowledged}\n".encode())
            os._exit(0)
        except specaudit.SpecauditError:
            os._exit(2)
        except BaseException:
            traceback.print_exc()
            os._exit(4)
    os.close(write)
    with open(read) as pipe:  # noqa: PTH123
        return pipe.read().split(), os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def at_event(root, number, action):
    seen = []

    def hook(event, arguments):
        if event in FILE_EVENTS and (str(root) in str(arguments) or event == "fcntl.flock"):
            seen.append(event)
            if len(seen) == number:
                action()

    sys.addaudithook(hook)
    return seen


def faults_of(root, team, work, acknowledged):
    workspace = specaudit.Workspace(root)
    if (found := specaudit.verify(workspace)).verdict != "pass":
        yield str(found.flaws)
    votes = specaudit.find_round(workspace, "first").desk("one.rater@example.org").votes.values()
    if lost := set(acknowledged) - {*workspace.ledger().records, *(one.id for one in votes)}:
        yield f"lost {lost}"
    if in_child(work, workspace, team, lambda: None)[1]:
        yield "the work cannot be done again"


def fill(disk, left):
    (disk / "filler").write_bytes(bytes(max(shutil.disk_usage(disk).free - left, 0)))


def main(fault, folder, attempts, disk=None):
    team, rng = prepared(Path(folder)), random.Random(0)
    root, ends, faults, extents = Path(disk or folder, "copy"), Counter(), [], {}

    def fresh():
        shutil.rmtree(root, ignore_errors=True)
        return specaudit.Workspace(shutil.copytree(team.workspace.root, root))

    events = at_event(root, 0, None)
    for work in WORK * 2:  # the first time loads the libraries
        workspace, start, before = fresh(), time.perf_counter(), len(events)
        list(work(workspace, team))
        extents[work] = time.perf_counter() - start, len(events) - before

    def arm(seconds, count, share, by_clock):
        if fault == "full":
            fill(Path(disk), 4096 * int(12 * share**2))
        elif by_clock:
            threading.Timer(seconds * share, die).start()
        else:
            at_event(root, 1 + int(count * share), die)

    while sum(count for end, count in ends.items() if not end.endswith(" 0")) < int(attempts):
        for work in WORK:
            draw = *extents[work], rng.random(), rng.random() < 0.4
            acknowledged, code = in_child(work, fresh(), team, lambda draw=draw: arm(*draw))
            (root.parent / "filler").unlink(missing_ok=True)
            ends[f"{work.__name__} {code}"] += 1
            faults += [f"{work.__name__} {draw}: {one}" for one in faults_of(root, team, work, acknowledged)]
    print(json.dumps({"ends": ends, "faults": faults}))


if __name__ == "__main__":
    main(*sys.argv[1:])
