"""Blind labelling, by keyboard. A vote is on disk before the next task shows."""

import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QStackedWidget, QWidget

import specaudit
from specaudit import Desk, SpecauditError
from specaudit.documents.passages import Piece
from specaudit.spec.wording import counted, visible
from specaudit_ui.collect.ballot import Ballot, keyed
from specaudit_ui.collect.guide import Guide
from specaudit_ui.notices import Notice
from specaudit_ui.text_box import TextBox
from specaudit_ui.widgets import Label, button, column, frame, invitation, row

_KEYS = "← → earlier and later tasks · G scores · Page Up and Down scroll the replies · Esc leaves a field"


class TaskView(QWidget):
    """For tasks with one number of replies."""

    def __init__(self, page: "LabelPage", replies: int) -> None:
        super().__init__()
        rubric = page.desk.pack.rubric
        self.names = ["A", "B"] if replies == 2 else [str(at + 1) for at in range(replies)]
        self.prompt, self.boxes = TextBox("Conversation"), [TextBox(f"Reply {name}") for name in self.names]
        self.ballot, self.guide = Ballot(replies), Guide(rubric, self.names) if rubric else None
        self.ballot.changed.connect(self._mark)
        self.save = keyed("Enter", "Save", page.save, "primary")
        self.keys = self.ballot.keys
        grid = QGridLayout()
        for at, box in enumerate(self.boxes):
            grid.addWidget(box, *divmod(at, 2 if replies in (2, 4) else 3))
        ending = row(Label(_KEYS, "small"), self.keys["S"], self.keys["E"], self.save, gap=6, stretch=0)
        work = column(self.prompt, grid, self.ballot, ending, gap=8)
        work.setStretch(0, 2)
        work.setStretch(1, 5)
        self.setLayout(row(work, *[self.guide] if self.guide else [], gap=14, stretch=0))

    def _mark(self) -> None:
        self.save.setEnabled(bool(self.ballot.choice))
        for at, (box, name) in enumerate(zip(self.boxes, self.names, strict=True)):
            rank = self.ballot.ranks.get(at)
            box.mark_won(
                self.ballot.choice == name.lower() or rank is not None, f"Rank {rank}" if rank else "✓ Better"
            )


class LabelPage(QStackedWidget):
    closed = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk, self.position, self._since = desk, -1, 0.0
        self._views: dict[int, TaskView] = {}
        self._unsaved: dict[int, tuple[Callable[[], None], list[dict[str, float]]]] = {}
        self.notice, self.progress, self.body = Notice(), Label(role="quiet", wrap=False), QStackedWidget()
        self.back = button("← Back", self.closed.emit)
        self.back.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        layout = column(
            row(self.back, Label(desk.pack.title, "headline"), self.progress, stretch=1),
            self.notice,
            self.body,
            gap=8,
        )
        layout.setStretch(2, 1)
        self.addWidget(frame(layout))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        if desk.has_consented:
            self._show(desk.next())
        else:
            self.agree = button("I agree, and start", self._consent, "primary")
            terms = f"{desk.pack.consent}\n\nVotes may be kept until {desk.pack.retention}."
            self._say("Before you start", terms, button("Not now", self.closed.emit), self.agree)

    @property
    def view(self) -> TaskView | None:
        return shown if isinstance(shown := self.body.currentWidget(), TaskView) else None

    def _say(self, headline: str, words: str, *actions: QWidget) -> None:
        self.body.setCurrentIndex(
            self.body.addWidget(frame(column(invitation(headline, words, *actions), None)))
        )

    def _consent(self) -> None:
        try:
            self.desk.consent()
        except SpecauditError as error:
            self.notice.show_error(error)
        else:
            self._show(self.desk.next())

    def _show(self, position: int | None) -> None:
        desk, tasks = self.desk, self.desk.pack.tasks
        self.position = len(tasks) if position is None else position
        self.progress.setText(f"{len(desk.votes):,} of {counted(len(tasks), 'task')} done")
        self.setFocus()
        if position is None:
            is_pack = desk.file.suffix == ".votes"
            where = (
                f"Send {desk.file} back to whoever gave you the pack." if is_pack else "Every vote is saved."
            )
            words = (
                f"{desk.barred.capitalize()}."
                if desk.barred
                else f"{where} Press the Left key to correct an answer."
            )
            self._say("There are no more tasks for you", words, button("Back", self.closed.emit))
            return
        task, earlier = tasks[position], desk.votes.get(tasks[position].id)
        if len(task.replies) not in self._views:
            self.body.addWidget(self._views.setdefault(len(task.replies), TaskView(self, len(task.replies))))
        view, answer = self._views[len(task.replies)], earlier.answer if earlier else None
        self.body.setCurrentWidget(view)
        turns = [
            piece
            for at, turn in enumerate(task.prompt)
            for piece in (
                Piece("\n\n" * bool(at) + f"{turn['role'].title()}: ", "aside"),
                Piece(visible(turn["content"]), "plain"),
            )
        ]
        # What was escalated is not put before them again.
        is_hidden = answer is not None and answer.choice == "escalate"
        view.prompt.show_text(
            "Conversation",
            [Piece("You escalated this task.", "aside")] if is_hidden else turns,
            at_end=len(task.prompt) > 1,
        )
        lines = sum(
            1 + len(line) // 110
            for piece in turns
            for line in piece.text.split("\n")
            if piece.style == "plain" or not line
        )
        view.prompt.setMaximumHeight(60 + 20 * lines)  # a short prompt leaves its room to the replies
        for box, name, text in zip(view.boxes, view.names, task.replies, strict=True):
            box.show_text(f"Reply {name}", [Piece(visible(text), "plain")] * (not is_hidden))
        view.ballot.show_answer(answer)
        view.ballot.setEnabled(not is_hidden)
        bring_back, scores = self._unsaved.pop(position, (lambda: None, answer.scores if answer else []))
        bring_back()
        if view.guide:
            view.guide.show_scores(scores)
        if answer:
            self.progress.setText(
                f"Task {position + 1:,}, answered before: saving corrects it · {self.progress.text()}"
            )
        self._since = time.monotonic()

    def save(self) -> None:
        if (view := self.view) is None or not view.ballot.choice:
            return
        fields: dict[str, Any] = {"scores": view.guide.scores() if view.guide else []} | view.ballot.fields()
        try:
            self.desk.vote(
                self.position, specaudit.Answer(**fields, seconds=round(time.monotonic() - self._since, 1))
            )
        except SpecauditError as error:
            self.notice.show_error(error)
        else:
            self.notice.hide()
            self._show(self.desk.next())

    def _step(self, by: int) -> None:
        """Back over what is answered, and forward as far as the first task that is not."""
        ahead = self.desk.next()
        if self.desk.has_consented and not self.desk.barred and (wanted := self.position + by) >= 0:
            if view := self.view:
                self._unsaved[self.position] = (
                    view.ballot.put_aside(),
                    view.guide.scores() if view.guide else [],
                )
            self._show(wanted if wanted < (len(self.desk.pack.tasks) if ahead is None else ahead) else ahead)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, view, text = event.key(), self.view, event.text().upper()
        if event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier):
            event.ignore()
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._step(1 if key == Qt.Key.Key_Right else -1)
        elif view and key in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            for bar in (box.text.verticalScrollBar() for box in view.boxes):
                bar.setValue(
                    bar.value() + bar.pageStep() * 4 // 5 * (1 if key == Qt.Key.Key_PageDown else -1)
                )
        elif view is None or event.isAutoRepeat():  # a key that is held down must not answer task after task
            event.ignore()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.save()
        elif key == Qt.Key.Key_Escape:
            self.setFocus()
        elif text == "R":
            view.ballot.rationale.setFocus()
        elif text == "G" and view.guide:
            view.guide.start_scoring()
        elif text in view.keys:
            view.keys[text].click()
        else:
            event.ignore()
