"""A dialog that asks for a few things, does its work in the background, and shows any error in place."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from specaudit.work import Progress
from specaudit_ui.inputs import Line
from specaudit_ui.notices import Notice, ProgressStrip
from specaudit_ui.theme import GAP, MARGIN
from specaudit_ui.widgets import Label, Part, button, column, row
from specaudit_ui.worker import Worker


def labelled(control: QWidget, hint: str = "") -> Part:
    return column(
        Label(control.accessibleName(), "small"), control, *[Label(hint, "small")] if hint else [], gap=3
    )


class Dialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.notice, self._worker = Notice(), Worker(self)
        self._worker.failed.connect(self.notice.show_error)
        self._worker.busy_changed.connect(self.notice.hide)
        self.setMinimumWidth(560)

    def event(self, event: QEvent) -> bool:
        """It grows for a notice or a field that appears, which would otherwise crush the rest."""
        if event.type() == QEvent.Type.LayoutRequest and (layout := self.layout()):
            self.resize(self.width(), max(self.height(), layout.minimumHeightForWidth(self.width())))
        return super().event(event)

    def fill(self, title: str, verb: str, action: Callable[[], object], *parts: Part) -> None:
        """With no verb, there is only a button to close it."""
        self.setWindowTitle(title)
        self.confirm, self.cancel = (
            button(verb, action, "primary"),
            button("Cancel" if verb else "Close", self.reject),
        )
        self.confirm.setDefault(True)
        self._worker.busy_changed.connect(self.confirm.setDisabled)
        buttons = row(None, self.cancel, *[self.confirm] if verb else [])
        self.setLayout(
            column(
                Label(title, "headline"),
                *parts,
                ProgressStrip(self._worker),
                self.notice,
                buttons,
                gap=GAP + 4,
                margin=MARGIN,
            )
        )

    def work(
        self, step: str, job: Callable[[Progress], Any], done: Callable[[Any], object], *, stay: bool = False
    ) -> None:
        def finish(result: object) -> None:
            if not stay:
                self.accept()
            done(result)

        self._worker.start(step, job, finish)

    def reject(self) -> None:
        """It stays while its work runs, which has a Cancel of its own."""
        if not self._worker.busy:
            super().reject()


class PathField(QWidget):
    def __init__(self, name: str, placeholder: str = "", *, several: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.line, self._several = Line(name, placeholder=placeholder), several
        self.setLayout(row(self.line, button("Choose…", self._choose), stretch=0))

    def paths(self) -> list[str]:
        return [
            one.strip()
            for one in (self.line.text().split(_SEPARATOR) if self._several else [self.line.text()])
            if one.strip()
        ]

    def path(self) -> str | None:
        return next(iter(self.paths()), None)

    def _choose(self) -> None:
        name = self.accessibleName()
        chosen = (
            QFileDialog.getOpenFileNames(self, name)[0]
            if self._several
            else [QFileDialog.getOpenFileName(self, name)[0]]
        )
        if any(chosen):
            self.set_paths(chosen)

    def set_paths(self, paths: list[str]) -> None:
        self.line.setText(f"{_SEPARATOR} ".join(paths))


_SEPARATOR = " |"


def save_as(parent: QWidget, suggestion: Path, chosen: Callable[[str], object]) -> None:
    """The dialog itself asks before a file is replaced."""
    suffix = suggestion.suffix
    dialog = QFileDialog(
        parent,
        "Export",
        str(suggestion),
        f"*{suffix}",
        defaultSuffix=suffix,
        acceptMode=QFileDialog.AcceptMode.AcceptSave,
    )
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(chosen)
    dialog.open()
