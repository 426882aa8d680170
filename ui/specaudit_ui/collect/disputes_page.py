"""Contested pairs with their votes and rationales: the adjudicator's decision, and an example for the
rubric.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import QWidget

from specaudit import Round, SpecauditError
from specaudit.documents.passages import passage
from specaudit.spec.rubric.model import DECISION_NAMES
from specaudit.workspace.rounds import CAUSES, VOTE_HEADER, Dispute
from specaudit_ui.gates.evidence import SHOWN_CHARACTERS, conversation
from specaudit_ui.inputs import Choice, Line
from specaudit_ui.notices import Notice
from specaudit_ui.tables import Table
from specaudit_ui.text_box import TextBox
from specaudit_ui.widgets import Label, button, column, frame, row
from specaudit_ui.worker import Worker

_DECISIONS = (
    {"": "Decision…"}
    | {name: words for name, words in DECISION_NAMES.items() if name != "abstain"}
    | {"remove": "Remove the pair"}
)


class DisputesPage(QWidget):
    closed = Signal()
    example_made = Signal(object)

    def __init__(self, opened: Round, name: str, is_editing: Callable[[], bool]) -> None:
        super().__init__()
        self._is_editing, self._shown = is_editing, ""
        self._typed: dict[str, tuple[str, str, str]] = {}
        self._round, self._disputes = opened, list[Dispute]()
        self.worker, self.notice, self.title = Worker(self), Notice(), Label(role="headline")
        self.worker.failed.connect(self.notice.show_error)
        self.table = Table.scrolling("Contested pairs", ["Pair", "Why"], [])
        self.table.setFixedWidth(300)
        self.table.setProperty("role", "list")
        self.table.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.selectionModel().currentRowChanged.connect(self._show_dispute)
        self.prompt, self.replies = TextBox("Prompt"), [TextBox("Reply A"), TextBox("Reply B")]
        self.votes = Table("Votes", VOTE_HEADER, [], stretch=(4,), most_rows=4, lines=2)
        self.prompt.setMaximumHeight(110)
        self.winner, self.cause = (
            Choice("Decision", _DECISIONS),
            Choice("Cause", {"": "The votes differ by…"} | CAUSES),
        )
        self.winner.setMinimumWidth(150)
        self.cause.setMinimumWidth(210)
        self.reason, self.name = (
            Line("Reason", placeholder="The reason"),
            Line("Your name", name, "Your name, kept as a pseudonym"),
        )
        self.reason.returnPressed.connect(self._decide)
        self.decide, self.example = (
            button("Record the decision", self._decide, "primary"),
            button("Add to the rubric as an example", self._make_example),
        )
        self.worker.busy_changed.connect(self.decide.setDisabled)
        detail = column(
            self.prompt,
            row(*self.replies),
            self.votes,
            row(self.winner, self.cause, self.reason, stretch=2),
            row(self.example, None, self.decide),
            gap=8,
        )
        detail.setStretch(0, 1)
        detail.setStretch(1, 3)
        self._detail = frame(detail)
        self.name.setFixedWidth(240)
        layout = column(
            row(button("← Back", self.closed.emit), self.title, self.name, stretch=1),
            self.notice,
            row(self.table, self._detail, gap=14, stretch=1),
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self._after(lambda: None)

    def _after(self, work: Callable[[], object]) -> None:
        def job(progress: object) -> list[Dispute]:
            work()
            return self._round.disputes()

        self.worker.start("Reading", job, self._show)

    def _show(self, disputes: list[Dispute]) -> None:
        self._disputes, left = disputes, sum(not one.ruling for one in disputes)
        self.notice.hide()
        self.title.setText(
            f"{left:,} of {len(disputes):,} contested pairs to adjudicate"
            if disputes
            else "No pair is contested"
        )
        self.table.replace_rows(
            [[one.id, f"✓ {one.decision}" if one.ruling else one.why] for one in disputes]
        )
        self._detail.setEnabled(bool(disputes))
        self.table.selectRow(0)
        self.winner.setFocus()

    @property
    def _current(self) -> Dispute:
        return self._disputes[self.table.currentIndex().row()]

    def _show_dispute(self, index: QModelIndex) -> None:
        if not index.isValid():
            return
        pair, ruling = self._current.pair, self._current.ruling
        self._typed[self._shown], self._shown = self._fields(), self._current.id
        winner, cause, reason = self._typed.get(self._shown) or self._recorded()
        self.prompt.show_text(
            f"Prompt of {self._current.id}",
            conversation([(turn["role"].title(), turn["content"]) for turn in pair.prompt]),
            at_end=len(pair.prompt) > 1,
        )
        for box, side, text in zip(self.replies, "ab", (pair.a, pair.b), strict=True):
            box.show_text(
                f"Reply {side.upper()}",
                passage(text, [], SHOWN_CHARACTERS),
                won=bool(ruling and ruling.winner == side),
            )
        self.votes.set_rows(self._current.vote_cells())
        self.winner.setCurrentIndex(self.winner.findData(winner))
        self.cause.setCurrentIndex(self.cause.findData(cause))
        self.reason.setText(reason)

    def _fields(self) -> tuple[str, str, str]:
        return self.winner.value(), self.cause.value(), self.reason.text().strip()

    def _recorded(self) -> tuple[str, str, str]:
        ruling = self._current.ruling
        return (ruling.winner, ruling.cause or "", ruling.reason) if ruling else ("", "", "")

    def _recording(self) -> Callable[[], object]:
        (winner, cause, reason), name = self._fields(), self.name.text()
        return partial(
            self._round.adjudicate, self._current.id, winner, name=name, reason=reason, cause=cause or None
        )

    def _decide(self) -> None:
        self._after(self._recording())

    def _make_example(self) -> None:
        """A decision that is on the screen is recorded first, and is what the example expects."""
        if self._is_editing():
            hint = "Save them under Rubrics, and then add the example."
            self.notice.show_error(SpecauditError("a rubric has unsaved changes", hint=hint))
            return
        pair, record = self._current.id, self._recording() if self._fields() != self._recorded() else None

        def make(progress: object) -> tuple[Path, str, list[Dispute]]:
            if record:
                record()
            return *self._round.make_example(pair), self._round.disputes()

        def say(made: tuple[Path, str, list[Dispute]]) -> None:
            path, name, disputes = made
            self._show(disputes)
            self.table.selectRow([one.id for one in disputes].index(pair))
            detail = "Complete its scores. The rubric must get it right to be published."
            self.notice.say(
                "good",
                f"✓ {path.name} has the example {name}",
                detail,
                ("Open", lambda: self.example_made.emit(path)),
            )

        self.worker.start("Saving", make, say)
