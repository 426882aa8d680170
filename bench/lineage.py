"""A workspace of 10,000 records: the demo's, copied under other ids and throwaway keys, without their
data.
"""

import hashlib
import os
import random
from datetime import date

import specaudit
from specaudit.signoff.rules import subjects_of
from specaudit.spec.statements import Decision, Statement, Subject
from specaudit.store.records import encoded
from specaudit.workspace.demo import run_demo
from specaudit.workspace.snapshot import QUERIES
from timing import call, command, heading, processes, program

DATASETS = 2000


def fill(workspace: specaudit.Workspace) -> None:
    ledger, rng, add = workspace.ledger(), random.Random(0), workspace.records.add
    dataset, run, model = ledger.dataset("advice@1"), ledger.run("advice"), ledger.model("reward")
    rubrics = [ledger.published("rubric", f"replies@{version}") for version in ("1.0.0", "2.0.0")]
    keys = {"submit": specaudit.Key.throwaway(), "approve": specaudit.Key.throwaway()}
    for action, key in keys.items():
        specaudit.trust(workspace, action, key)
    datasets, models = [], [None]
    for at in range(DATASETS):
        digests = [hashlib.sha256(f"{at} {part}".encode()).hexdigest() for part in range(3)]
        rubric, earlier = rng.choice(rubrics), datasets[-1].digest if at % 5 else None
        own = {
            "id": f"data{at // 5}",
            "version": str(at % 5 + 1),
            "parent": earlier,
            "derived_from": earlier,
            "rubric": rubric.digest,
            "spec": rubric.spec,
        }
        data = {
            "tables": dict(zip(dataset.tables, digests, strict=False)),
            "files": [dataset.files[0].model_copy(update={"sha256": digests[2]})],
        }
        datasets.append(add(dataset.model_copy(update=own | data)))
        ran = add(run.model_copy(update={"dataset": datasets[-1].digest}))
        subjects = [
            Subject(name=name, digest={"sha256": one})
            for name, one in subjects_of(datasets[-1], ran, sources=True).items()
        ]
        for action, key in keys.items():
            expires = date(rng.choice([2020, 2100, 2100]), 1, 1)
            waivers = [specaudit.Waiver(gate="order", reason="r", scope="s", expires=expires)] * (
                action == "approve"
            )
            content = encoded(
                Statement(
                    subject=subjects,
                    predicate=Decision(
                        action=action, signer=action, key=key.public, message="", waivers=waivers
                    ),
                )
            )
            workspace.records.add_signed(content, key.sign(content))
        trained = {
            "id": f"model{at}",
            "parent": rng.choice(models),
            "datasets": [one.digest for one in rng.choices(datasets, k=2)],
        }
        models.append(add(model.model_copy(update=trained)).digest)


def main(options, scratch):
    heading("A workspace of 10,000 records")
    os.environ["SPECAUDIT_KEYS"] = str(scratch / ".keys")
    fill(run_demo(scratch)[0])
    os.chdir(scratch)
    lines = {f"`{line}`": command(*line.split()) for line in ("lineage --json", "status", "verify")}
    lines["Python: every signature and standing"] = program(
        "specaudit.Snapshot(specaudit.Workspace('.')).graph"
    )
    processes(lines, options.runs, memory=False)
    snapshot = specaudit.Snapshot(specaudit.Workspace(scratch))
    call("Python: what a model is built on", lambda: snapshot.built_on(f"model{DATASETS - 1}").to_dict())
    call("Python: what a clause touches", lambda: snapshot.touched_by("assistant", "be_concise").to_dict())
    call("Python: the SQL of `at_risk`", lambda: snapshot.sql(QUERIES["at_risk"][1], None))
