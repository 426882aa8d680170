"""A read-only table of text that is as tall as its rows."""

import html
from collections.abc import Collection, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from specaudit.spec.wording import visible
from specaudit_ui.theme import colour

Index = QModelIndex | QPersistentModelIndex
ROW_HEIGHT, HEADER_HEIGHT = 27, 24
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_SIGNS = {"✓ ": "good", "✗ ": "bad", "! ": "warn", "? ": "warn"}


class TextModel(QAbstractTableModel):
    def __init__(
        self, header: Sequence[str], rows: Sequence[Sequence[str]], numeric: Collection[int], parent: QObject
    ) -> None:
        super().__init__(parent)
        self._header, self._rows, self._numeric = header, rows, numeric

    def set_rows(self, rows: Sequence[Sequence[str]]) -> None:
        self.beginResetModel()
        self._rows = rows
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._header)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if not index.isValid():
            return None
        text = visible(self._rows[index.row()][index.column()][:2000])
        if role == _Role.DisplayRole:
            return " ".join(text[:400].split("\n"))  # more is never seen, and is slow to lay out
        if role == _Role.ForegroundRole and text[:2] in _SIGNS:
            return colour(_SIGNS[text[:2]])
        if role == _Role.ToolTipRole and len(text) > 20:
            return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>'
        return self._alignment(index.column()) if role == _Role.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or not 0 <= section < len(self._header):
            return None
        if role == _Role.DisplayRole:
            return visible(self._header[section])
        return self._alignment(section) if role == _Role.TextAlignmentRole else None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignRight if column in self._numeric else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter


class Table(QTableView):
    def __init__(
        self,
        name: str,
        header: Sequence[str],
        rows: Sequence[Sequence[str]],
        *,
        numeric: Collection[int] = (),
        stretch: Collection[int] = (0,),
        most_rows: int = 60,
        lines: int = 1,
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._model, self._most_rows = TextModel(header, [], numeric, self), most_rows
        self._header_height = HEADER_HEIGHT * any(header)
        self.setModel(self._model)
        self.setShowGrid(False)
        self.setWordWrap(lines > 1)
        self.setTabKeyNavigation(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT + 16 * (lines - 1))
        top = self.horizontalHeader()
        top.setFixedHeight(HEADER_HEIGHT)
        top.setHighlightSections(False)
        top.setResizeContentsPrecision(50)
        for at in range(len(header)):
            mode = (
                QHeaderView.ResizeMode.Stretch if at in stretch else QHeaderView.ResizeMode.ResizeToContents
            )
            top.setSectionResizeMode(at, mode)
        top.setVisible(any(header))
        self.set_rows(rows)

    @classmethod
    def scrolling(cls, name: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> "Table":
        """One of any size, which takes the room that there is."""
        table = cls(name, header, rows, stretch=())
        table.setMinimumHeight(0)
        table.setMaximumHeight(1 << 20)
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        table.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        table.horizontalHeader().setMaximumSectionSize(420)
        return table

    def replace_rows(self, rows: Sequence[Sequence[str]]) -> None:
        """For one that scrolls, and so keeps its height."""
        self._model.set_rows(rows)

    def set_rows(self, rows: Sequence[Sequence[str]]) -> None:
        self._model.set_rows(rows)
        self.setFixedHeight(
            self._header_height + self.verticalHeader().defaultSectionSize() * min(len(rows), self._most_rows)
        )


class LinkTable(Table):
    """A table whose rows lead somewhere, by click or by Enter."""

    chosen = Signal(int)

    def link_rows(self) -> None:
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._choose)

    def _choose(self, index: QModelIndex) -> None:
        self.chosen.emit(index.row())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (
            event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
            and self.currentIndex().isValid()
        ):
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)
