"""The shell: a sidebar in the order of the work, the strips for progress and errors, and the screens."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QShortcut,
)
from PySide6.QtWidgets import QButtonGroup, QFrame, QMainWindow, QStackedWidget, QWidget

import specaudit
from specaudit import SpecauditError, UnknownLayout
from specaudit_ui.cards.screen import CardsScreen
from specaudit_ui.collect.screen import CollectScreen
from specaudit_ui.datasets.screen import DatasetsScreen
from specaudit_ui.editor.screen import KINDS, DraftsScreen
from specaudit_ui.gates.screen import GatesScreen
from specaudit_ui.lineage.screen import LineageScreen
from specaudit_ui.notices import Notice, ProgressStrip
from specaudit_ui.overview.screen import OverviewScreen
from specaudit_ui.pickers import Pickers
from specaudit_ui.rewards.screen import RewardsScreen
from specaudit_ui.session import MARKER, Session
from specaudit_ui.signoff.screen import SignOffScreen
from specaudit_ui.theme import GAP, MARGIN, apply_theme
from specaudit_ui.widgets import Label, button, column, frame, row
from specaudit_ui.worker import Worker

if TYPE_CHECKING:
    from specaudit import DraftFile

SIDEBAR_WIDTH = 148
_SCREENS = {
    "overview": "Overview",
    "specs": "Specs",
    "rubrics": "Rubrics",
    "collect": "Collect",
    "datasets": "Datasets",
    "gates": "Gates",
    "rewards": "Rewards",
    "lineage": "Lineage",
    "signoff": "Sign-off",
    "cards": "Cards",
}


class MainWindow(QMainWindow):
    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self._settings = settings
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self._dark = bool(settings.value("dark", system_is_dark, type=bool))
        apply_theme(dark=self._dark)

        self.session = Session(settings, self)
        pickers = Pickers(self.session, self, self.open_paths)
        session = self.session
        self.overview, self.datasets, self.gates = (
            OverviewScreen(session, pickers),
            DatasetsScreen(session, pickers),
            GatesScreen(session, pickers),
        )
        self.lineage, self.signoff, self.cards = (
            LineageScreen(session, pickers),
            SignOffScreen(session, pickers),
            CardsScreen(session, pickers),
        )
        self.collect, self.rewards = CollectScreen(session, pickers), RewardsScreen(session, pickers)
        self.collect.draft_wanted.connect(lambda path: self.open_paths([str(path)]))
        self.progress, self.notice = ProgressStrip(self.session.worker), Notice()
        self.screens, self._navigation = QStackedWidget(), QButtonGroup(self)
        self.theme_button = button("", self._switch_theme, "nav")
        self.specs, self.rubrics = (DraftsScreen(kind, self.session, pickers, settings) for kind in KINDS)
        self.collect.is_editing = self.rubrics.has_unsaved_changes
        sidebar = self._sidebar({title: getattr(self, name) for name, title in _SCREENS.items()})
        content = column(self.progress, self.notice, self.screens, margin=MARGIN)
        content.setStretch(2, 1)
        self.setCentralWidget(frame(row(sidebar, content, gap=0, stretch=1)))

        self.session.changed.connect(self._show_audit)
        self.session.exported.connect(self.notice.show_written)
        self.session.worker.failed.connect(self.show_error)
        self.session.wanted.connect(lambda name: self.go_to(getattr(self, name)))
        self.session.failed.connect(self.show_error)
        self.session.workspace_changed.connect(self.notice.hide)
        self.session.worker.busy_changed.connect(self.notice.hide)
        for keys, action in [
            ("Ctrl+O", pickers.open_files),
            ("Ctrl+Shift+O", pickers.open_folder),
            ("Ctrl+Q", self.close),
        ]:
            QShortcut(keys, self, action)
        self.setAcceptDrops(True)
        self.setWindowTitle("specaudit")
        self.resize(1280, 720)
        if isinstance(geometry := settings.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self.go_to(self.datasets)

    def _sidebar(self, screens: dict[str, QWidget]) -> QFrame:
        for at, (name, screen) in enumerate(screens.items()):
            self.screens.addWidget(screen)
            entry = button(name, partial(self.go_to, screen), "nav", f"Ctrl+{(at + 1) % 10}")
            entry.setCheckable(True)
            self._navigation.addButton(entry, at)
        for control in (*self._navigation.buttons(), self.theme_button):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._name_theme_button()
        title = row(Label("specaudit", "headline"), margin=GAP)
        entries = column(title, *self._navigation.buttons(), None, self.theme_button, gap=2, margin=GAP)
        sidebar = frame(entries, role="sidebar")
        sidebar.setFixedWidth(SIDEBAR_WIDTH)
        return sidebar

    def go_to(self, screen: QWidget) -> None:
        if screen is not self.screens.currentWidget():
            self.notice.hide()
        self.screens.setCurrentWidget(screen)
        self._navigation.button(self.screens.currentIndex()).setChecked(True)
        screen.setFocus()

    def show_error(self, error: BaseException) -> None:
        if isinstance(error, UnknownLayout) and error.path:
            from specaudit_ui.datasets.wizard import ImportWizard

            asked = self.session.asked
            ImportWizard(self, error.path, lambda recipe: self.session.open([*asked, recipe])).open()
        else:
            self.notice.show_error(error)

    def _show_audit(self) -> None:
        if self.session.audit:
            self.setWindowTitle(f"{self.session.audit.run.dataset.name} – specaudit")
        self.go_to(self.gates)

    def open_paths(self, paths: list[str]) -> None:
        """A workspace, a draft, a bundle, a task pack, a Markdown policy to import, or else data to audit."""
        path = Path(paths[0])
        try:
            if len(paths) == 1 and (path.name == MARKER or (path / MARKER).is_file()):
                self.session.open_workspace(path if path.is_dir() else path.parent)
                self.go_to(self.overview)
            elif len(paths) == 1 and path.suffix.lower() in (".yaml", ".yml"):
                self._open_draft(specaudit.open_draft(path))
            elif len(paths) == 1 and path.suffix.lower() == ".zip":
                from specaudit_ui.overview.checks import BundleDialog

                (dialog := BundleDialog(self)).bundle.line.setText(paths[0])
                dialog.open()
            elif len(paths) == 1 and path.suffix.lower() == ".pack":
                self.go_to(self.collect)
                self.session.worker.start(
                    "Opening the pack", lambda _: specaudit.open_pack(path), self.collect.show_desk
                )
            elif len(paths) == 1 and path.suffix.lower() == ".md":
                self.go_to(self.specs)
                self.specs.import_markdown(path)
            else:
                self.session.open(paths)
        except SpecauditError as error:
            self.show_error(error)

    def _open_draft(self, file: "DraftFile") -> None:
        if file.workspace:
            self.session.open_workspace(file.workspace.root)
        if file.draft.kind == "card":
            self.go_to(self.cards)
            return
        screen = self.specs if file.draft.kind == "spec" else self.rubrics
        screen.edit(file)
        self.go_to(screen)

    def _switch_theme(self) -> None:
        self._dark = not self._dark
        self._settings.setValue("dark", self._dark)
        apply_theme(dark=self._dark)
        self._name_theme_button()

    def _name_theme_button(self) -> None:
        self.theme_button.setText("Light theme" if self._dark else "Dark theme")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths([url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        self._settings.setValue("geometry", self.saveGeometry())
        self.hide()
        for screen in (self.specs, self.rubrics, self.cards):
            screen.put_away()
        for worker in self.findChildren(Worker):
            worker.shut_down()
        super().closeEvent(event)
