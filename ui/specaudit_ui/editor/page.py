"""The editor of one draft: its actions, its tabs and its problems."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSettings, Qt, Signal
from PySide6.QtGui import QShortcut, QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from specaudit import DraftFile, Invalid, plan_publishing
from specaudit.spec.problems import KeyPath, Problem, problems_text
from specaudit.spec.versions import Version
from specaudit.workspace.publishing import Plan
from specaudit_ui.dialogs import save_as
from specaudit_ui.editor.conflict import ConflictStrip
from specaudit_ui.editor.dialogs import PublishDialog
from specaudit_ui.editor.edit_tab import EditTab
from specaudit_ui.editor.form import sentence, show_tally
from specaudit_ui.editor.history_tab import HistoryTab
from specaudit_ui.editor.review import Review
from specaudit_ui.editor.state import DraftState
from specaudit_ui.editor.yaml_tab import YamlTab
from specaudit_ui.inputs import MenuButton
from specaudit_ui.notices import Notice, ProgressStrip
from specaudit_ui.rubrics import outline as rubric_outline
from specaudit_ui.rubrics.what_if_tab import WhatIfTab
from specaudit_ui.specs import outline as spec_outline
from specaudit_ui.specs.conflicts_tab import ConflictsTab
from specaudit_ui.tables import LinkTable
from specaudit_ui.widgets import Label, button, column, row
from specaudit_ui.worker import Worker

_EXPORTS = {
    "spec": {"As PDF…": ".pdf", "As Markdown…": ".md"},
    "rubric": {
        "Guidelines as PDF…": "-guidelines.pdf",
        "Guidelines as Markdown…": "-guidelines.md",
        "Judge prompt…": "-judge.txt",
    },
}


class EditorPage(QWidget):
    closed = Signal()

    def __init__(self, file: DraftFile, settings: QSettings) -> None:
        super().__init__()
        state = self.state = DraftState(file, settings, self)
        self._settings, self._worker = settings, Worker(self)
        self._problems: list[Problem] = []
        self.title, self.standing, self.tally = (
            Label(role="title"),
            Label(role="quiet"),
            Label(wrap=False),
        )
        self.undo, self.redo = (
            button("Undo", state.undo, shortcut="Ctrl+Z"),
            button("Redo", state.redo, shortcut="Ctrl+Shift+Z"),
        )
        self.save, self.export = (
            button("Save", state.save, shortcut="Ctrl+S"),
            MenuButton("Export…", self._exports),
        )
        self.publish = button("Publish…", self._plan, "primary", "Ctrl+P")
        back = button("←", self.closed.emit, shortcut="Alt+Left")
        back.setAccessibleName(f"All {file.draft.kind}s")

        parts = spec_outline if file.draft.kind == "spec" else rubric_outline
        self.forms, self.yaml, self.history = (
            EditTab(state, parts.entries, parts.additions),
            YamlTab(state),
            HistoryTab(state),
        )
        self.trying = ConflictsTab(state) if file.draft.kind == "spec" else WhatIfTab(state, self._worker)
        self.tabs = QTabWidget()
        for tab, name in (
            (self.forms, "Edit"),
            (self.yaml, "YAML"),
            (self.trying, self.trying.NAME),
            (self.history, "History"),
        ):
            self.tabs.addTab(tab, name)
        self.problems = LinkTable("Problems", ["", "", ""], [], stretch=(2,), most_rows=3)
        self.problems.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.problems.link_rows()
        self.notice, self.conflict = Notice(), ConflictStrip(state)
        heading = row(
            back,
            column(self.title, row(self.tally, self.standing, stretch=1), gap=0),
            self.undo,
            self.redo,
            self.save,
            self.export,
            self.publish,
            stretch=1,
        )
        layout = column(
            heading, ProgressStrip(self._worker), self.notice, self.conflict, self.tabs, self.problems, gap=8
        )
        layout.setStretch(4, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.forms.outline)
        self._connect()
        if state.recover():
            self.notice.say(
                "warn", "Unsaved changes were recovered", "Save to keep them, or undo to go back to the file."
            )
        self._show_file()

    def _connect(self) -> None:
        state = self.state
        state.reviewed.connect(self._show_review)
        state.file_changed.connect(self._show_file)
        state.revisited.connect(self._revisit)
        state.failed.connect(self.notice.show_error)
        self._worker.failed.connect(self._show_failure)
        for signal in (state.steps.indexChanged, self.save.pressed):
            signal.connect(self.notice.hide)
        self.problems.chosen.connect(self._jump)
        if isinstance(self.trying, WhatIfTab):
            self.trying.jumped.connect(self._open)
        self.tabs.currentChanged.connect(self._follow_outline)
        QShortcut("Ctrl+Y", self, self.redo.click)
        QShortcut("F8", self, self._next_problem)

    def showEvent(self, event: QShowEvent) -> None:
        self.state.check()  # its spec or its history may have changed meanwhile

    def _show_file(self) -> None:
        state = self.state
        self.save.setEnabled(state.is_modified)
        self.undo.setEnabled(state.steps.canUndo() or state.is_pending)
        self.redo.setEnabled(state.steps.canRedo())
        facts = [
            state.file.path.name,
            state.review.standing if state.review else "",
            "Unsaved changes" * state.is_modified,
        ]
        self.standing.setText(" · ".join(filter(None, facts)))

    def _show_review(self, review: Review) -> None:
        name = " ".join(review.edition.model.title.split())[:60]
        self.title.setText(name or self.title.text() or self.state.file.path.stem)
        self._problems = sorted(review.problems, key=lambda problem: problem.severity)
        show_tally(self.tally, review.problems)
        self.problems.set_rows(
            [
                [
                    "✗ Error" if one.severity == "error" else "! Warning",
                    f"Line {one.line}",
                    f"{sentence(one.message)} {one.fix}",
                ]
                for one in self._problems
            ]
        )
        self.problems.setVisible(bool(self._problems))
        self._show_file()

    def _show_failure(self, error: Exception) -> None:
        if isinstance(error, Invalid) and {one.path for one in error.problems} <= {
            one.path for one in self._problems
        }:
            self.notice.say(
                "bad",
                f"✗ First correct the {problems_text(error.problems).removeprefix('1 ')} listed below",
                "Click a problem, or press F8, to go to it.",
            )
        else:
            self.notice.show_error(error)

    def _next_problem(self) -> None:
        if self._problems:
            self.problems.selectRow(at := (self.problems.currentIndex().row() + 1) % len(self._problems))
            self._jump(at)

    def _jump(self, at: int) -> None:
        problem, document = self._problems[at], self.state.draft.document
        # No form has a control for a name that is not known, or for text that cannot be read.
        is_stray = problem.path in document.keys and not document.schema_at(problem.path)
        if (
            self.tabs.currentWidget() is self.yaml
            or is_stray
            or document.faults
            or not self.state.draft.is_readable
        ):
            self.tabs.setCurrentWidget(self.yaml)
            self.yaml.go_to(problem.line, problem.column)
        else:
            self._open(problem.path)

    def _open(self, path: KeyPath) -> None:
        self.tabs.setCurrentWidget(self.forms)
        self.forms.go_to(path)

    def _follow_outline(self) -> None:
        if self.tabs.currentWidget() is self.yaml and self.forms.path and self.forms.form:
            self.yaml.go_to_offset(self.state.draft.text, self.state.draft.document.offset(self.forms.path))

    def _revisit(self, path: KeyPath) -> None:
        if self.tabs.currentWidget() is self.forms:
            self.forms.go_to(path)

    def _exports(self) -> dict[str, Callable[[], object]]:
        return {
            words: partial(self._export, ending) for words, ending in _EXPORTS[self.state.draft.kind].items()
        }

    def _export(self, ending: str) -> None:
        """On the History tab, the version that is chosen there."""
        self.state.flush()
        in_history = (
            self.tabs.currentWidget() is self.history and self.state.review and self.state.review.history
        )
        edition = self.history.chosen() if in_history else self.state.file.edition
        name = edition.model.id + (f"-{edition.published.version}" if edition.published else "") + ending

        def write(path: str) -> None:
            self._worker.start(
                "Exporting", lambda _: [edition.export(path, overwrite=True)], self.notice.show_written
            )

        save_as(
            self, (edition.workspace.root if edition.workspace else self.state.file.path.parent) / name, write
        )

    def _plan(self) -> None:
        self.state.flush()
        self.notice.hide()
        edition = self.state.file.edition
        self._worker.start("Checking the draft", lambda _: plan_publishing(edition), self._confirm)

    def _confirm(self, plan: Plan) -> None:
        dialog = PublishDialog(self, self.state, plan, self._settings)
        dialog.published.connect(self._show_published)
        dialog.open()

    def _show_published(self, version: Version) -> None:
        self.notice.say(
            "good",
            f"✓ Published version {version.version}",
            "It is in the workspace's folder, for everyone who shares that.",
        )
