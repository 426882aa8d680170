"""Specs, rubrics and their editor, on two versions of the Model Spec and on simulated scores."""

import itertools
import statistics
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from PySide6.QtTest import QTest

import specaudit
from timing import RUNS, call, command, heading, processes, row
from window import opened, watch

PAIRS = 100_000


def stall(name, action):
    def once():
        end = time.perf_counter() + 1
        return watch(action, lambda: time.perf_counter() > end)[1]

    row(f"Window, longest stall: {name}", statistics.median(once() for _ in range(RUNS)))


def write_scores(rubric: specaudit.DraftFile, path: Path) -> Path:
    random, model = np.random.default_rng(0), rubric.edition.as_rubric()
    columns = {
        f"{name}_{side}": random.integers(1, 6, PAIRS)
        if name in model.weights()
        else random.random(PAIRS) > 0.02
        for name in model.by_id()
        for side in "ab"
    }
    pyarrow.csv.write_csv(pa.table(columns), path)
    return path


def time_window(spec: Path, rubric: Path, scores: Path) -> None:
    window = opened(scores.parent)
    window.open_paths([str(spec)])
    page = window.specs.editor
    longest, _ = max(page.state.draft.model.walk(), key=lambda one: len(one[1].text))
    places = itertools.cycle([longest, ()])
    stall("opening a clause", lambda: [page.forms.go_to(next(places)) for _ in range(2)])
    page.forms.go_to(longest)
    stall("typing in it", lambda: QTest.keyClicks(page.forms.form.controls[(*longest, "text")], "x"))
    stall("undo", page.undo.click)
    page.tabs.setCurrentWidget(page.yaml)
    page.yaml.go_to(2, 200)
    stall("typing in the YAML", lambda: QTest.keyClicks(page.yaml.text, " "))
    stall("undo in the YAML", page.undo.click)
    window.open_paths([str(rubric)])
    page, steps = window.rubrics.editor, itertools.count(30)
    page.tabs.setCurrentWidget(page.trying)
    page.trying.open_scores(str(scores))
    stall(
        f"a weight, on {PAIRS:,} pairs",
        lambda: page.trying.weights and page.trying.weights["next_step"].slider.setValue(next(steps)),
    )
    window.close()


def main(options, scratch):
    heading("Specs and rubrics")
    older, *_, newer = sorted((options.data / "model-spec").rglob("*20*.md"))
    workspace, old, new = specaudit.Workspace.init(scratch), scratch / "old.yaml", scratch / "specs/new.yaml"
    specaudit.import_spec(older, old)
    specaudit.new_spec(workspace, "support", "support")
    rubric = specaudit.new_rubric(workspace, "support", "support", "support")
    scores = write_scores(rubric, scratch / "scores.csv")
    lines = {
        "`spec import`": command("spec", "import", newer, "--out", new, "--force"),
        "`validate`": command("validate", new),
        "`spec diff --json`": command("spec", "diff", old, new, "--json"),
        "`spec export`, PDF": command("spec", "export", new, "--out", scratch / "spec.pdf", "--force"),
        f"`rubric what-if`, {PAIRS:,} pairs": command("rubric", "what-if", rubric.path, scores),
    }
    processes(lines, options.runs, memory=False)
    trial, file = specaudit.what_if(rubric.edition, scores), specaudit.open_draft(new)
    call(f"Python: replay {PAIRS:,} pairs", lambda: trial.with_weights({"next_step": 4}).replay().moves())
    call("Python: change one field", lambda: file.draft.set("title", "Another"))
    specaudit.publish(file, author="Benchmark", message="So that each edit is compared with a version")
    time_window(new, rubric.path, scores)
