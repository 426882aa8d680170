"""Planning a round: a form for replies that are in the prompts' file, and the plan's YAML for all else."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSpinBox, QTabWidget, QWidget

import specaudit
from specaudit import Round, Snapshot
from specaudit.spec.rounds import MAX_PROMPTS
from specaudit.spec.versions import Version
from specaudit.spec.wording import visible
from specaudit.work import Progress
from specaudit.workspace.round_drafts import (
    PILOT_SIZE,
    from_plans,
    reply_columns_of,
    save_plan,
    starting_plan,
)
from specaudit.workspace.round_plans import Opening
from specaudit_ui.dialogs import Dialog, PathField, labelled
from specaudit_ui.editor.form import columns
from specaudit_ui.inputs import Choice, Line, Lines
from specaudit_ui.theme import GAP
from specaudit_ui.widgets import Label, button, column, frame, row
from specaudit_ui.worker import Worker

_NEW = {"pilot": "A new pilot", "production": "A new production round"}


class PlanDialog(Dialog):
    def __init__(
        self, parent: QWidget, snapshot: Snapshot, author: str, then: Callable[[Round], object]
    ) -> None:
        super().__init__(parent)
        self._workspace, self._author, self._then = snapshot.workspace, author, then
        self._opening: Opening | None = None
        self._saved: dict[Path, str] = {}
        self._would_lose = False
        self._reader = Worker(self)
        self._reader.failed.connect(self.notice.show_error)
        self.text, self.tabs = Lines("The plan, which is saved in rounds/", grows=False), QTabWidget()
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.text.edited.connect(self._follow_typing)
        self._form = self._build_form(snapshot)
        again = button("Start again from the form", self._follow_form)
        self._resting = frame(row(Label("The plan is now as written under YAML.", "quiet"), again, stretch=0))
        self.tabs.addTab(frame(column(self._resting, self._form)), "Form")
        self.tabs.addTab(self.text, "YAML")
        self.fill("Plan a round", "Check the plan", self._go, self.tabs)
        self.resize(860, 620)
        self._follow_form()
        self.prompts.line.setFocus()

    def _build_form(self, snapshot: Snapshot) -> QWidget:
        rubrics = {one.name: one.name for one in snapshot.ledger.all(Version)[::-1] if one.kind == "rubric"}
        drafts = sorted(snapshot.workspace.root.glob("rounds/*.y*ml"))
        free = next(name for at in count(1) if (name := f"round-{at}") not in [path.stem for path in drafts])
        self.start = Choice("Start from", _NEW | {str(path): path.name for path in drafts}, "pilot")
        self.name = Line("Id", free if drafts else "pilot")
        self.rubric = Choice("Rubric", rubrics, next(iter(rubrics), ""))
        self.prompts = PathField("A file of prompts and replies")
        self.settings = Line("How they were decoded", placeholder="Such as temperature=0.8, or unknown")
        self.replies = QListWidget()
        self.drawn, self.seats = (
            QSpinBox(maximum=MAX_PROMPTS, value=PILOT_SIZE),
            QSpinBox(minimum=1, maximum=500, value=3),
        )
        self.replies.setAccessibleName("The columns that hold replies")
        self.drawn.setAccessibleName("Prompts to draw")
        self.drawn.setSpecialValueText("All")
        self.seats.setAccessibleName("Annotators")
        self._pause = QTimer(self, singleShot=True, interval=400)
        self._pause.timeout.connect(self._read_columns)
        self.prompts.line.textChanged.connect(lambda: self._pause.start())
        self.start.chosen.connect(self._restart)
        for signal in (
            self.name.textChanged,
            self.rubric.chosen,
            self.prompts.line.textChanged,
            self.replies.itemChanged,
            self.settings.textChanged,
            self.drawn.valueChanged,
            self.seats.valueChanged,
        ):
            signal.connect(self._follow_form)
        hint = "Three or more are ranked. Replies from a server, mixtures and hidden checks are under YAML."
        return frame(
            column(
                columns(*map(labelled, (self.start, self.name, self.rubric))),
                labelled(self.prompts),
                labelled(self.replies, hint),
                columns(*map(labelled, (self.settings, self.drawn, self.seats)), shares=[3, 1, 1]),
                margin=GAP,
            )
        )

    def _read_columns(self) -> None:
        def show(found: dict[str, bool]) -> None:
            self.notice.hide()
            self.replies.clear()
            for name, is_likely in found.items():
                item = QListWidgetItem(visible(name))
                item.setData(Qt.ItemDataRole.UserRole, name)
                item.setCheckState(Qt.CheckState.Checked if is_likely else Qt.CheckState.Unchecked)
                self.replies.addItem(item)
            if self._form.isEnabled():
                self._follow_form()

        if (path := self.prompts.path()) and Path(path).is_file():
            self._reader.start("Reading", lambda _: reply_columns_of(path), show)

    def _restart(self, choice: str) -> None:
        if choice in _NEW:
            self.drawn.setValue(PILOT_SIZE if choice == "pilot" else 0)
            self._follow_form()
        else:
            self._saved[Path(choice)] = text = Path(choice).read_text("utf-8", "replace")
            self.text.load(text)
            self._changed(typed=True)
            self.tabs.setCurrentWidget(self.text)

    def _follow_form(self) -> None:
        if self.start.value() not in _NEW:
            self.start.setCurrentIndex(0)
        items = map(self.replies.item, range(self.replies.count()))
        self.text.load(
            starting_plan(
                self.name.text().strip(),
                self.rubric.value(),
                from_plans(self._workspace, self.prompts.path() or self._workspace.root / "prompts.jsonl"),
                pilot=self.start.value() == "pilot",
                columns=[
                    one.data(Qt.ItemDataRole.UserRole)
                    for one in items
                    if one.checkState() == Qt.CheckState.Checked
                ],
                settings=self.settings.text().strip(),
                count=self.drawn.value(),
                seats=self.seats.value(),
            )
        )
        self._changed(typed=False)

    def _follow_typing(self) -> None:
        self._changed(typed=True)
        self._would_lose = True

    def _changed(self, *, typed: bool) -> None:
        """The form would write over what has been typed, so it rests from then on."""
        self._opening, self._would_lose = None, False
        self.confirm.setText("Check the plan")
        self._form.setDisabled(typed)
        self._resting.setVisible(typed)

    def reject(self) -> None:
        if self._would_lose and self.text.value() not in self._saved.values():
            self._would_lose = False
            self.notice.say(
                "warn", "! The plan has not been saved", "Checking saves it. Cancel again to discard it."
            )
        else:
            super().reject()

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
        self.confirm.setFocus()
