"""Planning a round, and the short questions that its actions ask."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QCheckBox, QWidget

import specaudit
from specaudit import Round, Snapshot, SpecauditError
from specaudit.spec.versions import Version
from specaudit.work import Progress
from specaudit.workspace.round_drafts import from_plans, save_plan, starting_plan
from specaudit.workspace.round_plans import Opening
from specaudit_ui.dialogs import Dialog, PathField, labelled
from specaudit_ui.editor.form import columns
from specaudit_ui.inputs import Choice, Line, Lines
from specaudit_ui.widgets import Label


class Question(Dialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        verb: str,
        words: str,
        fields: Sequence[QWidget],
        job: Callable[[], Callable[[Progress], Any]],
        then: Callable[[Any], object],
    ) -> None:
        """`job` reads the fields, and gives the work to do off the window's thread."""
        super().__init__(parent)
        self.fields = fields

        def go() -> None:
            try:
                self.work(verb, job(), then)
            except SpecauditError as error:
                self.notice.show_error(error)

        shown = (one if isinstance(one, QCheckBox) else labelled(one) for one in fields)
        self.fill(title, verb, go, Label(words, "quiet"), *shown, None)
        fields[0].setFocus()


class PlanDialog(Dialog):
    def __init__(
        self, parent: QWidget, snapshot: Snapshot, author: str, then: Callable[[Round], object]
    ) -> None:
        super().__init__(parent)
        self._workspace, self._author, self._then = snapshot.workspace, author, then
        self._opening: Opening | None = None
        self._saved: dict[Path, str] = {}
        rubrics = {one.name: one.name for one in snapshot.ledger.all(Version)[::-1] if one.kind == "rubric"}
        drafts = {str(path): path.name for path in sorted(snapshot.workspace.root.glob("rounds/*.y*ml"))}
        self.name, self.rubric = (
            Line("Id", "round-1" if drafts else "pilot"),
            Choice("Rubric", rubrics, next(iter(rubrics), "")),
        )
        self.start = Choice(
            "Start from", {"pilot": "A new pilot", "production": "A new production round"} | drafts, "pilot"
        )
        self.prompts, self.text = (
            PathField("Prompts"),
            Lines("The plan, which is saved in rounds/", grows=False),
        )
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        for signal in (self.name.textChanged, self.rubric.chosen, self.prompts.line.textChanged):
            signal.connect(self._follow_form)
        self.start.chosen.connect(self._restart)
        self.text.edited.connect(self._follow_typing)
        self._form = self.name, self.rubric, self.prompts
        self.fill(
            "Plan a round",
            "Check the plan",
            self._go,
            columns(labelled(self.start), *map(labelled, self._form[:2])),
            labelled(self.prompts),
            labelled(self.text),
        )
        self.resize(900, 680)
        self._follow_form()

    def _restart(self) -> None:
        if self.start.value() in ("pilot", "production"):
            self._follow_form()
        else:
            path = Path(self.start.value())
            self._saved[path] = path.read_text("utf-8", "replace")
            self.text.load(self._saved[path])
            self._follow_typing()

    def _follow_form(self) -> None:
        file = from_plans(self._workspace, self.prompts.path() or self._workspace.root / "prompts.jsonl")
        self.text.load(
            starting_plan(
                self.name.text().strip(), self.rubric.value(), file, pilot=self.start.value() == "pilot"
            )
        )
        self._set_typed(False)

    def _follow_typing(self) -> None:
        self._set_typed(True)

    def _set_typed(self, typed: bool) -> None:
        """The form would write over what has been typed, so it rests from then on."""
        self._opening = None
        self.confirm.setText("Check the plan")
        for control in self._form:
            control.setDisabled(typed)

    def _go(self) -> None:
        if self._opening:
            self.work("Opening", self._opening.open, self._then)
            return
        text = self.text.value()

        def check(progress: Progress) -> Opening:
            self._saved[path := save_plan(self._workspace, text, self._saved)] = text
            return specaudit.plan_round(self._workspace, path, author=self._author)

        self.work("Checking", check, self._offer, stay=True)

    def _offer(self, opening: Opening) -> None:
        self._opening = opening
        self.notice.say(
            "good",
            "✓ The plan is saved, and can be opened",
            "\n".join(map(str, opening.estimates)) or "Every reply comes from a file, so nothing is sent.",
        )
        self.confirm.setText("Open the round")
