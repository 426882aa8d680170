"""The form for a rubric's example: two replies, their scores, and what the rubric makes of them."""

from PySide6.QtWidgets import QFrame, QGridLayout

from specaudit.spec.rubric.model import DECISION_NAMES, Criterion
from specaudit.spec.rubric.trace import run_example
from specaudit.spec.yaml.document import read_number
from specaudit_ui.editor.form import Form, columns
from specaudit_ui.editor.state import DraftState
from specaudit_ui.inputs import Choice
from specaudit_ui.specs.forms import EXAMPLE_KINDS
from specaudit_ui.theme import GAP
from specaudit_ui.widgets import Label, Part, button, column, frame, restyle, row

_MOST_POINTS = 101


class TraceBox(QFrame):
    def __init__(self, state: DraftState, at: int) -> None:
        super().__init__()
        self._state, self._at = state, at
        self.verdict, self._steps = Label(role="strong"), Label(role="small")
        self.setLayout(column(self.verdict, self._steps, gap=2, margin=GAP))
        self._update()
        state.reviewed.connect(self._update)

    def _update(self) -> None:
        rubric = self._state.file.edition.as_rubric()
        if self._at >= len(rubric.examples):
            return
        result = run_example(rubric, rubric.examples[self._at])
        self.verdict.setText(
            f"✓ Pass: {result.trace.summary}"
            if result.passed
            else f"✗ Fail: {result.trace.summary}, but {result.expectation} is expected"
        )
        self._steps.setText(
            "\n".join(
                f"{step.title}: {step.why}" for step in result.trace.steps if step.result != "not_reached"
            )
        )
        restyle(self, "wash", "good" if result.passed else "bad")


def example(form: Form) -> None:
    rubric = form.state.file.edition.as_rubric()
    stages = {"": "Any stage"} | {stage.id: stage.name for stage in rubric.stages}
    checks = {check.id for check in rubric.checks()}
    # A score for a criterion that is gone is shown too, so that it can be cleared.
    strays = {name: Criterion(id=name) for side in "ab" for name in form.get((side, "scores"), {})}
    grid = QGridLayout()
    grid.setHorizontalSpacing(GAP)
    grid.setVerticalSpacing(2)
    grid.setContentsMargins(0, 0, 0, 0)
    for at, words in enumerate(["Scores", "Reply A", "Reply B"]):
        grid.addWidget(Label(words, "small"), 0, at)
        grid.setColumnStretch(at, 2 if at else 1)
    for at, (name, criterion) in enumerate((rubric.by_id() | strays | rubric.by_id()).items(), 1):
        grid.addWidget(Label(criterion.name), at, 0)
        for place, side in enumerate("ab", 1):
            grid.addWidget(frame(column(_score(form, side, criterion, name in checks))), at, place)

    def pass_the_rest() -> None:
        for side in "ab":
            given = form.get((side, "scores"), {})
            form.put(
                (side, "scores"),
                given | {name: "pass" for name in sorted(checks) if name not in given},
                redraw=side == "b",
            )

    unscored = any(name not in form.get((side, "scores"), {}) for side in "ab" for name in checks)
    form.explained.add(form.at("expect"))
    form.fill(
        TraceBox(form.state, int(form.path[1])),
        form.naming(),
        form.text("prompt", "Prompt"),
        columns(form.text(("a", "text"), "Reply A"), form.text(("b", "text"), "Reply B")),
        columns(
            form.choice("expect", "The right outcome", DECISION_NAMES),
            form.choice("decided_by", "Decided at", stages),
            form.choice("kind", "Kind", EXAMPLE_KINDS),
        ),
        *[row(None, button("Pass every check that is not scored", pass_the_rest, "chip"))] * unscored,
        grid,
        form.text("why", "Why"),
    )


def _score(form: Form, side: str, criterion: Criterion, is_check: bool) -> Part:
    key, points = (side, "scores", criterion.id), criterion.points
    span = range(points[0], points[-1] + 1) if points else range(0)
    options = (
        {"pass": "Pass", "fail": "Fail"}
        if is_check
        else {
            str(point): f"{point}  {criterion.scale.get(str(point), '')}"
            for point in (span if len(span) <= _MOST_POINTS else points)
        }
    )
    value = str(form.state.draft.document.get(form.at(key), ""))
    control = Choice(f"{criterion.name}, reply {side.upper()}", {"": "Not scored"} | options, value)
    control.chosen.connect(
        lambda mark: form.put(key, mark or None if read_number(mark) is None else read_number(mark))
    )
    return form.field(key, "", control)
