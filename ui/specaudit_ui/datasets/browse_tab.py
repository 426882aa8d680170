"""Filters a dataset's pairs, and shows one with its differences and votes.

Rows are read as they come into view.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QModelIndex, Qt, QTimer, Signal
from PySide6.QtWidgets import QHeaderView, QSplitter, QStackedWidget

from specaudit.spec.wording import counted, place_text
from specaudit_ui.gates.evidence import PairView
from specaudit_ui.inputs import Choice, Line
from specaudit_ui.notices import Notice
from specaudit_ui.tables import Table
from specaudit_ui.theme import GAP
from specaudit_ui.widgets import Label, button, column, frame, invitation, row
from specaudit_ui.worker import Worker

if TYPE_CHECKING:
    from specaudit import Browser

PAGE = 32
HEADER = ["Pair", "Split", "Label", "Votes", "Prompt", "Reply A", "Reply B"]
_WIDTHS = [72, 64, 92, 50]


class PairRows(Sequence[Sequence[str]]):
    def __init__(self, browser: "Browser", rows: Any) -> None:
        self._rows = rows
        self._page = lru_cache(16)(lambda page: browser.lines(rows[page * PAGE : (page + 1) * PAGE]))

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, at: Any) -> Any:
        line = self._page(at // PAGE)[at % PAGE]
        return [f"{line.pair:,}", line.split, line.label, str(line.votes), line.prompt, line.a, line.b]


def pair_table(name: str) -> Table:
    table = Table.scrolling(name, HEADER, [])
    table.setTextElideMode(Qt.TextElideMode.ElideRight)
    top = table.horizontalHeader()
    top.setMaximumSectionSize(1 << 12)
    top.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    for at, width in enumerate(_WIDTHS):
        top.setSectionResizeMode(at, QHeaderView.ResizeMode.Fixed)
        top.resizeSection(at, width)
    return table


class BrowseTab(QStackedWidget):
    traced = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._browser: Browser | None = None
        self._rows: Any = []
        self.worker, self.notice = Worker(self), Notice()
        self.worker.failed.connect(self.notice.show_error)
        self.slice, self.judge = Choice("Slice", {}), Choice("Judge", {})
        self.outcome, self.finding = Choice("Outcome", {}), Choice("Finding", {})
        self.text = Line("Text", placeholder="Search text or id")
        self._pause = QTimer(self, singleShot=True, interval=250)
        self._pause.timeout.connect(self.filter)
        self.text.textChanged.connect(lambda: self._pause.start())
        filters = self.slice, self.judge, self.outcome, self.finding
        for choice in filters:
            choice.chosen.connect(self.filter)
            choice.setMinimumWidth(290 if choice is self.finding else 165)
            choice.view().setMinimumWidth(520 if choice is self.finding else 260)
        self.tally, self.place = Label(role="quiet"), Label(role="strong", wrap=False)
        self.place.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.trace = button("Trace it…", self._trace)
        self.table, self.pair = pair_table("Pairs"), PairView()
        self.table.selectionModel().currentRowChanged.connect(self._show_pair)
        self._lower = frame(column(row(self.place, None, self.trace), self.pair, gap=4))
        body = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=GAP)
        body.addWidget(self.table)
        body.addWidget(self._lower)
        body.setSizes([165, 400])
        layout = column(row(*filters, self.text), self.notice, self.tally, body, gap=6)
        layout.setStretch(3, 1)
        words = "Audit files, or choose a dataset in the workspace and press Browse."
        self.addWidget(frame(column(invitation("Nothing is open to browse", words), None)))
        self.addWidget(frame(layout))

    def show_browser(self, browser: "Browser", *, traceable: bool = False) -> None:
        self._browser, named = browser, browser.evidence.with_real_names
        values = {f"{by}\n{name}": f"{by}: {name}" for by, names in browser.slices.items() for name in names}
        findings = {str(at): named(one.title) for at, (_, one) in enumerate(browser.findings)}
        for choice, every, options in [
            (self.slice, "Any slice", values),
            (self.judge, "Any judge", {name: named(name) for name in browser.judges[:5000]}),
            (self.outcome, "Any outcome", browser.outcomes),
            (self.finding, "Any or no finding", findings),
        ]:
            choice.offer({"": every} | options, "")
            choice.setEnabled(bool(options))
        self.text.clear()
        self._pause.stop()
        self.trace.setVisible(traceable)
        self.setCurrentIndex(1)
        self._show_rows(browser.find())

    def filter(self) -> None:
        if (browser := self._browser) is None:
            return
        by, _, name = self.slice.value().partition("\n")
        wanted: dict[str, Any] = {
            "slices": {by: name} if by else {},
            "judge": self.judge.value(),
            "outcome": self.outcome.value(),
            "finding": int(self.finding.value()) if self.finding.value() else None,
            "text": self.text.text(),
        }
        self.tally.setText("Searching…")
        self.worker.start(
            "Searching", lambda progress: browser.find(**wanted, progress=progress), self._show_rows
        )

    def _show_rows(self, rows: Any) -> None:
        assert self._browser
        self._rows, browser = rows, self._browser
        whose = " The outcome is that judge's vote." * bool(self.judge.value() and self.outcome.value())
        self.tally.setText(
            f"{browser.summary.name}: {len(rows):,} of {counted(browser.size, 'pair')}.{whose}"
        )
        self.table.replace_rows(PairRows(browser, rows))
        self._lower.setVisible(len(rows) > 0)
        self.table.selectRow(0)

    def _show_pair(self, index: QModelIndex) -> None:
        if self._browser and index.isValid():
            exhibit = self._browser.exhibits(self._rows)[index.row()]
            marked = " · what differs is highlighted" * any(pane.marks for pane in exhibit.panes)
            self.place.setText(f"{place_text(exhibit.place)} · {exhibit.label}{marked}")
            self.pair.show_pair(exhibit, self._browser.evidence.with_real_names)

    def _trace(self) -> None:
        if self._browser and (at := self.table.currentIndex().row()) >= 0:
            self.traced.emit(self._browser.lines(self._rows[at : at + 1])[0].pair)
