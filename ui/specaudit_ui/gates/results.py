"""The verdict, a tab per gate, and that gate's findings beside its charts."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QFrame, QGridLayout, QLayout, QWidget

from specaudit.documents.charts import Chart, charts, numeric_columns
from specaudit.documents.palette import tone
from specaudit.spec.wording import (
    WORDS,
    assessed_text,
    counted,
    dataset_text,
    gate_title,
    listing_cells,
    place_text,
)
from specaudit_ui.gates import selection
from specaudit_ui.gates.chart_view import chart_view
from specaudit_ui.inputs import MenuButton
from specaudit_ui.pickers import Pickers
from specaudit_ui.tables import LinkTable
from specaudit_ui.theme import GAP
from specaudit_ui.widgets import Card, Label, Part, Scroller, badge, button, column, frame, row

if TYPE_CHECKING:
    from specaudit import Audit

FINDINGS_WIDTH, TABS_ACROSS, ROWS_SHOWN = 310, 9, 14


class ResultsPage(QWidget):
    selected = Signal(object)

    def __init__(self, pickers: Pickers) -> None:
        super().__init__()
        self._pickers = pickers
        self._name, self._facts = Label(role="title"), Label(role="quiet")
        self._top = QFrame()
        self.tabs = QButtonGroup(self)
        self.findings, self.charts = Scroller("Findings"), Scroller("Charts")
        self.findings.setFixedWidth(FINDINGS_WIDTH)
        self.export = button("Export report…", pickers.export, "primary", "Ctrl+E")
        self.options = button("Options…", pickers.choose_options)
        self.repair = button("Repair…", pickers.repair)
        sheets = {
            f"As {suffix[1:].upper()}…": partial(pickers.export_findings, suffix)
            for suffix in (".xlsx", ".csv")
        }
        self._sheets = MenuButton("Export findings", lambda: sheets)
        actions = self.options, self.repair, self._sheets, self.export
        heading = row(column(self._name, self._facts, gap=2), *actions, stretch=0)
        self._layout = column(heading, self._top, row(self.findings, self.charts, stretch=1), gap=GAP + 2)
        self._layout.setStretch(2, 1)
        self.setLayout(self._layout)

    def show_audit(self, audit: "Audit") -> None:
        run = audit.run
        self.options.setVisible(bool(audit.inputs))
        for control in (self.repair, self._sheets):
            control.setHidden(run.dataset.reward is not None)
        self._name.setText(run.dataset.name)
        self._facts.setText(dataset_text(run.dataset))
        self.headline = Label(audit.evidence.with_real_names(run.headline), "headline")
        unread = " The Datasets screen lists the rejected rows." if run.dataset.rows_rejected else ""
        unread = unread.replace("Datasets screen", "report") if run.dataset.reward else unread
        words = column(self.headline, Label(assessed_text(run).partition(".")[0] + "." + unread), gap=2)
        banner = frame(
            row(badge(run.verdict), words, gap=16, margin=GAP + 2, stretch=1), wash=tone(run.verdict)
        )
        tabs = {}
        for name, gate in run.gates.items():
            tab = tabs[name] = Card(
                f"{name}: {WORDS[gate.status]}",
                column(Label(gate_title(name), "strong", wrap=False), badge(gate.status), gap=0),
            )
            tab.setCheckable(True)
            tab.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            tab.toggled.connect(partial(self._show_gate, audit, name))
        for old in self.tabs.buttons():
            self.tabs.removeButton(old)
        strip = QGridLayout()
        strip.setSpacing(6)
        for at, tab in enumerate(tabs.values()):
            self.tabs.addButton(tab, at)
            strip.addWidget(tab, *divmod(at, TABS_ACROSS))
            strip.setColumnStretch(at % TABS_ACROSS, 1)
        top = frame(column(banner, strip, gap=GAP + 2))
        self._layout.replaceWidget(self._top, top)
        self._top.hide()
        self._top.deleteLater()
        self._top = top
        urgency = {"fail": 0, "error": 1, "inconclusive": 2}
        tabs[min(run.gates, key=lambda name: urgency.get(run.gates[name].status, 3))].setChecked(True)

    def _show_gate(self, audit: "Audit", name: str, checked: bool) -> None:
        if checked:
            self.findings.fill(*self._findings(audit, name), gap=8)
            self.charts.fill_gradually(self._charts(audit, name), 2 * GAP)

    def _findings(self, audit: "Audit", name: str) -> Iterator[Part]:
        gate, named = audit.run.gates[name], audit.evidence.with_real_names
        yield Label(gate.question, "quiet")
        if gate.status in ("pass", "no_evidence") or not gate.findings:
            yield Label(gate.summary, "strong")
        if name == "leakage" and gate.status == "not_applicable" and audit.inputs:
            yield button("Add held-out data…", self._pickers.add_held_out)
        for finding in gate.findings:
            see = Label(
                f"See {counted(finding.rows, audit.run.dataset.unit)} →" if finding.rows else "",
                "small",
                wrap=False,
            )
            title = named(finding.title)
            words = Label(title, "strong"), Label(named(finding.detail or finding.repair), "small")
            card = Card(title, row(badge(finding.severity), None, see), *words)
            card.clicked.connect(partial(self._select, partial(selection.of_finding, audit, name, finding)))
            yield card

    def _charts(self, audit: "Audit", name: str) -> Iterator[QLayout]:
        gate = audit.run.gates[name]
        for chart in charts(gate):
            view = chart_view(chart, audit.evidence.with_real_names)
            view.chosen.connect(partial(self._select_row, audit, name, chart))
            yield column(
                Label(chart.title, "strong"),
                *[Label(chart.caption, "small")] * bool(chart.caption),
                view,
                gap=2,
            )
        for key, listing in gate.tables.items():
            cells = [list(map(audit.evidence.with_real_names, one)) for one in listing_cells(listing)]
            listed = LinkTable(
                listing.title,
                list(listing.columns),
                cells,
                numeric=numeric_columns(listing),
                most_rows=ROWS_SHOWN,
            )
            listed.link_rows()
            listed.chosen.connect(
                lambda at, key=key: self.selected.emit(selection.of_table(audit, name, key, at))
            )
            yield column(
                Label(listing.title, "strong"),
                *[Label(listing.caption, "small")] * bool(listing.caption),
                listed,
                gap=2,
            )
        if gate.clusters:
            rows = [
                [
                    audit.evidence.of_cluster(name, at)[0].panes[0].text,
                    ", ".join(f"{split} {size:,}" for split, size in cluster.comparisons.items()),
                    place_text(cluster.example),
                ]
                for at, cluster in enumerate(gate.clusters)
            ]
            table = LinkTable("Clusters", ["Held-out prompt", "Pairs", "Row"], rows)
            table.link_rows()
            table.chosen.connect(lambda at: self.selected.emit(selection.of_cluster(audit, name, at)))
            yield column(Label("Clusters with the most leaks", "strong"), table, gap=2)

    def _select(self, make: Callable[[], selection.Selection], checked: bool = False) -> None:
        self.selected.emit(make())

    def _select_row(self, audit: "Audit", name: str, chart: Chart, at: int) -> None:
        self.selected.emit(selection.of_row(audit, name, chart.rows[at]))
