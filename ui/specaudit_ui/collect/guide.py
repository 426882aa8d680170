"""The rubric beside the replies: its stages, with a score to give on each criterion, and its examples."""

from collections.abc import Iterator, Sequence

from PySide6.QtWidgets import QGridLayout, QTabWidget

from specaudit.spec.rubric.model import DECISION_NAMES, Criterion, Rubric
from specaudit_ui.inputs import Choice
from specaudit_ui.widgets import Label, Part, Scroller, column

_ACROSS = 2


class Guide(QTabWidget):
    def __init__(self, rubric: Rubric, names: Sequence[str]) -> None:
        """`names` are those of the replies."""
        super().__init__()
        self.setFixedWidth(310)
        self._rubric, self._names = rubric, names
        self.marks: list[dict[str, Choice]] = [{} for _ in names]
        for title, parts in (("Rubric", self._stages()), ("Examples", self._examples())):
            (page := Scroller(title)).fill(*parts, gap=10)
            self.addTab(page, title)

    def _stages(self) -> Iterator[Part]:
        yield from [Label(self._rubric.text, "small")] * bool(self._rubric.text)
        for at, stage in enumerate(self._rubric.stages, 1):
            advice = " ".join(
                filter(None, [stage.text, stage.route_when and f"Abstain if: {stage.route_when}"])
            )
            yield column(
                Label(f"{at}. {stage.name}", "strong"), *[Label(advice, "small")] * bool(advice), gap=2
            )
            yield from (self._criterion(one, stage.kind == "eligibility") for one in stage.criteria)

    def _criterion(self, criterion: Criterion, is_check: bool) -> Part:
        points = criterion.points
        options = (
            {"1": "Pass", "0": "Fail"}
            if is_check
            else {str(one): str(one) for one in range(points[0], points[-1] + 1)[:101]}
        )
        grid = QGridLayout()
        grid.setSpacing(4)
        for at, (name, marks) in enumerate(zip(self._names, self.marks, strict=True)):
            marks[criterion.id] = Choice(
                f"{criterion.name}, reply {name}",
                {"": f"Score reply {name}…"}
                | {value: f"{words} (reply {name})" for value, words in options.items()},
            )
            grid.addWidget(marks[criterion.id], *divmod(at, _ACROSS))
        anchors = "\n".join(f"{point}: {words}" for point, words in criterion.scale.items())
        return column(Label(criterion.question), *[Label(anchors, "small")] * bool(anchors), grid, gap=3)

    def _examples(self) -> Iterator[Part]:
        yield from [Label("This rubric has no examples.", "quiet")] * (not self._rubric.examples)
        for one in self._rubric.examples:
            texts = [Label(one.prompt, "quiet"), Label(f"A: {one.a.text}"), Label(f"B: {one.b.text}")]
            yield column(
                Label(one.name, "strong"),
                *texts,
                Label(f"{DECISION_NAMES[one.expect]}. {one.why}", "small"),
                gap=3,
            )

    def scores(self) -> list[dict[str, float]]:
        given = [
            {name: float(mark.value()) for name, mark in marks.items() if mark.value()}
            for marks in self.marks
        ]
        return given if any(given) else []

    def show_scores(self, scores: Sequence[dict[str, float]]) -> None:
        for marks, given in zip(self.marks, scores or [{}] * len(self.marks), strict=True):
            for name, mark in marks.items():
                mark.setCurrentIndex(max(mark.findData(f"{given[name]:g}"), 0) if name in given else 0)

    def start_scoring(self) -> None:
        self.setCurrentIndex(0)
        for first in list(self.marks[0].values())[:1]:
            first.setFocus()
