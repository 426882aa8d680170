"""The workspace's rounds, and where the chosen one stands."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QWidget

import specaudit
from specaudit_ui.inputs import Choice, MenuButton
from specaudit_ui.notices import Notice
from specaudit_ui.pickers import Pickers
from specaudit_ui.session import Session
from specaudit_ui.tables import Table
from specaudit_ui.widgets import Label, Part, banner, button, column, facts, invitation, row, status_cell
from specaudit_ui.worker import Worker
from specaudit_ui.workspace_screen import WorkspaceScreen

if TYPE_CHECKING:
    from specaudit import Desk, Round, Snapshot
    from specaudit.spec.entries import DatasetVersion
    from specaudit.workspace.judging import Outcome
    from specaudit.workspace.rounds import Status

Action = tuple[str, Callable[[], object]]


class CollectScreen(WorkspaceScreen):
    draft_wanted = Signal(object)

    def __init__(self, session: Session, pickers: Pickers) -> None:
        super().__init__("Collect", session, pickers)
        self.annotator, self.worker = "", Worker(self)
        """The name is kept only while the window is open."""
        self.worker.failed.connect(session.failed)
        self.is_editing: Callable[[], bool] = lambda: False
        """Whether a rubric has unsaved changes."""
        self._said: tuple[str, str, Action | None] | None = None
        self.page: QWidget | None = None

    def refresh(self) -> None:
        if self.page is None:  # someone who is labelling is never interrupted
            super().refresh()

    def _heading(self, *controls: Part) -> list[Part]:
        parts: list[Part] = [
            row(
                Label("Collect", "title"),
                *controls,
                button("Judge a file…", partial(self._act, "judge_file")),
                stretch=0,
            )
        ]
        if self._said:
            (notice := Notice()).say(self._said[0], self._said[1], "", self._said[2])
            parts.append(notice)
        return parts

    def show_empty(self, *parts: Part) -> None:
        self.show_parts(*self._heading(), *parts)

    def show_snapshot(self, snapshot: "Snapshot") -> None:
        from specaudit.spec.rounds import RoundEntry

        rounds = snapshot.ledger.all(RoundEntry)[::-1]
        if not rounds:
            has_rubric = bool(snapshot.ledger.ids("rubric"))
            first = (
                button("Plan a round…", self._plan, "primary")
                if has_rubric
                else button("Go to Rubrics", lambda: self.session.go("rubrics", None), "primary")
            )
            words = "A round has people or an AI judge label replies blind, under a published rubric."
            others = [button("Relabel a sample blind…", self.relabel)] * bool(self.records.datasets)
            self.show_empty(
                invitation(
                    "Start with a pilot round" if has_rubric else "Publish a rubric first",
                    words,
                    first,
                    *others,
                )
            )
            return
        opened = specaudit.Round(
            snapshot.workspace, next((one for one in rounds if one.digest == self.records.chosen), rounds[0])
        )
        names = {one.digest: one.name for one in rounds}
        self.worker.start("Reading", lambda _: opened.status(), partial(self._show_round, opened, names))

    def _show_round(self, opened: "Round", names: dict[str, str], status: "Status") -> None:
        if self.page is not None:
            return
        self.status, self.picker = status, Choice("Round", names, opened.record.digest)
        self.picker.setFixedWidth(200)
        self.picker.chosen.connect(self.records.choose)
        others = [button("Relabel a sample…", self.relabel)] * bool(self.records.datasets)
        heading = self._heading(self.picker, button("Plan a round…", self._plan), *others)
        self.show_parts(
            *heading,
            banner(status.state, status.headline),
            row(*self._actions(opened, status), None),
            facts(status.facts),
            *self._tables(status),
        )

    def _actions(self, opened: "Round", status: "Status") -> list[Part]:
        def act(name: str) -> Callable[[], None]:
            return partial(self._act, name, opened)

        self.label = button("Label…", act("label"), "primary")
        self.adjudicate = button("Contested pairs", partial(self._show_disputes, opened))
        self.closing = button("Close the round…", act("close"))
        elsewhere = MenuButton(
            "Label elsewhere",
            lambda: {
                "Hand out tasks…": act("hand_out"),
                "Merge votes…": act("merge"),
                "Release a seat…": act("release"),
            },
        )
        if status.dataset:
            return [
                button(
                    f"Go to {status.dataset.name}",
                    partial(self.session.go, "datasets", status.dataset.digest),
                ),
                self.adjudicate,
            ]
        if opened.record.purpose == "audit":
            return [self.label, elsewhere]
        self.judge, self.route = button("AI judge…", act("judge")), button("Route to people…", act("route"))
        self.route.setEnabled(bool(status.judged))
        return [self.label, elsewhere, self.judge, self.route, self.adjudicate, self.closing]

    def _tables(self, status: "Status") -> Iterator[Part]:
        from specaudit.workspace.rounds import ROUTE_CAPTION, ROUTE_HEADER, SEAT_HEADER

        yield Table("Seats", SEAT_HEADER, status.seat_cells(), numeric=(2, 3, 4), stretch=(5,), most_rows=12)
        if status.route:
            rows = [
                [*cells, status_cell(one.standing)]
                for cells, one in zip(status.route_cells(), status.route, strict=True)
            ]
            table = Table("The route", [*ROUTE_HEADER, ""], rows, numeric=(1, 2, 3, 4), most_rows=14)
            yield column(
                Label("Where no person looks", "strong"), Label(ROUTE_CAPTION, "small"), table, gap=2
            )

    def _act(self, name: str, *arguments: object) -> None:
        from specaudit_ui.collect import actions  # slow to load

        getattr(actions, name)(self, *arguments)

    def relabel(self, dataset: "DatasetVersion | None" = None) -> None:
        self._act("relabel", dataset)

    def _plan(self) -> None:
        from specaudit_ui.collect.plan_dialog import PlanDialog
        from specaudit_ui.datasets.dialogs import author

        if snapshot := self.records.snapshot:
            PlanDialog(
                self, snapshot, author(self.session), lambda opened: self._choose(opened.record.digest)
            ).open()

    def _choose(self, digest: str) -> None:
        self._said = None
        self.records.choose(digest)
        self.records.reload()

    def say(self, words: str, tone: str = "good", action: Action | None = None) -> None:
        self._said = tone, words, action
        self.refresh()

    def report(self, outcome: "Outcome", action: Action | None = None) -> None:
        self.say(" ".join(outcome.lines), "good" if outcome.is_complete else "warn", action)

    def show_desk(self, desk: "Desk") -> None:
        from specaudit_ui.collect.label_page import LabelPage

        (page := LabelPage(desk)).closed.connect(self._leave)
        self._enter(page)
        self._choose(desk.pack.round)

    def _show_disputes(self, opened: "Round") -> None:
        from specaudit_ui.collect.disputes_page import DisputesPage

        (page := DisputesPage(opened, self.annotator, self.is_editing)).closed.connect(self._leave)
        page.example_made.connect(self.draft_wanted)
        self._enter(page)

    def _enter(self, page: QWidget) -> None:
        if self.page is not None:
            self.page.deleteLater()
        self.page, self._said = page, None
        self.show_page(page)
        page.setFocus()

    def _leave(self) -> None:
        if self.page is not None:
            self.setCurrentWidget(self.sheet)
            self.page.deleteLater()
            self.page = None
            self.refresh()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self.page is not None:
            self.page.setFocus()
