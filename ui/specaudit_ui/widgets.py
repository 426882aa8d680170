"""Small parts that every screen uses. Qt guesses at rich text, so each is told that text is plain."""

from collections.abc import Callable, Iterator, Mapping

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from specaudit.documents.palette import sign, tone
from specaudit.spec.wording import WORDS, visible
from specaudit_ui.theme import GAP, MARGIN, embolden

Part = QWidget | QLayout | None
"""None is a stretch."""


class Label(QLabel):
    def __init__(self, text: str = "", role: str = "", *, wrap: bool = True) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.setProperty("role", role)
        self.setText(text)
        if role in ("title", "headline", "strong"):
            embolden(self)
        if wrap:
            self.setMinimumWidth(1)  # a long word must not widen the window

    def setText(self, text: str) -> None:
        super().setText(visible(text))


class Card(QPushButton):
    """A button that holds labels, and grows to fit them."""

    def __init__(self, name: str, *parts: Part) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName(name)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAutoDefault(True)  # so that Enter presses it
        self._layout = column(*parts, gap=3, margin=GAP)
        self.setLayout(self._layout)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def sizeHint(self) -> QSize:
        return self._layout.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._layout.minimumSize()


def badge(status: str) -> Label:
    label = Label(status_cell(status), "strong", wrap=False)
    label.setProperty("tone", tone(status))
    return label


def banner(status: str, headline: str, detail: str = "", *actions: "Part") -> QFrame:
    words = column(Label(headline, "headline"), *[Label(detail)] if detail else [], gap=2)
    return frame(row(badge(status), words, *actions, gap=16, margin=GAP + 2, stretch=1), wash=tone(status))


def status_cell(status: str) -> str:
    """For a table, which colours it by its sign."""
    return f"{sign(status)} {WORDS[status]}"


def button(text: str, action: Callable[[], object], role: str = "", shortcut: str = "") -> QPushButton:
    made = QPushButton(visible(text).replace("&", "&&"))
    made.setProperty("role", role)
    made.setAutoDefault(True)
    made.clicked.connect(lambda: action())
    if shortcut:
        # A button's own shortcut animates the press, and so drops keys that come quickly.
        keys = QKeySequence(shortcut)
        QShortcut(keys, made, made.click)
        made.setToolTip(keys.toString(QKeySequence.SequenceFormat.NativeText))
    return made


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], gap: int, margin: int) -> QBoxLayout:
    layout.setSpacing(gap)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def column(*parts: Part, gap: int = GAP, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, gap, margin)


def row(*parts: Part, gap: int = GAP, margin: int = 0, stretch: int | None = None) -> QBoxLayout:
    """`stretch` is the position of the part that takes the spare width."""
    layout = _filled(QHBoxLayout(), parts, gap, margin)
    if stretch is not None:
        layout.setStretch(stretch, 1)
    return layout


def frame(layout: QLayout, **properties: str) -> QFrame:
    made = QFrame()
    made.setLayout(layout)
    for name, value in properties.items():
        made.setProperty(name, value)
    return made


def facts(named: Mapping[str, str]) -> QBoxLayout:
    lines = []
    for name, fact in named.items():
        label = Label(name, "quiet")
        label.setFixedWidth(100)
        label.setAlignment(Qt.AlignmentFlag.AlignTop)
        lines.append(row(label, Label(fact), stretch=1))
    return column(*lines, gap=6)


def invitation(headline: str, words: str, *actions: Part, margin: int = 4 * MARGIN) -> QFrame:
    """What an empty screen shows: what to do first, and the buttons for it."""
    labels = [Label(headline, "headline"), Label(words, "quiet")]
    for label in labels:
        label.setAlignment(Qt.AlignmentFlag.AlignHCenter)
    return frame(
        column(column(*labels, gap=4), row(None, *actions, None), gap=2 * GAP, margin=margin), role="drop"
    )


def restyle(widget: QWidget, name: str, value: object) -> None:
    widget.setProperty(name, value)
    widget.style().unpolish(widget)
    widget.style().polish(widget)
    widget.update()


class Scroller(QScrollArea):
    """A column that scrolls, and whose content is replaced as a whole."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._coming: Iterator[QLayout] = iter(())
        self.filling = QTimer(self, interval=1)
        self.filling.timeout.connect(self._add_next)

    def fill_gradually(self, parts: Iterator[QLayout], gap: int) -> None:
        """One at a time, so that the window answers between them."""
        self.fill(gap=gap)
        self._coming = parts
        self.filling.start()

    def _add_next(self) -> None:
        if (part := next(self._coming, None)) is None:
            self.filling.stop()
        else:
            self._layout.insertLayout(self._layout.count() - 1, part)

    def fill(self, *parts: Part, gap: int = GAP, margin: int = 0) -> None:
        self.filling.stop()
        if old := self.takeWidget():
            old.deleteLater()  # it may hold the button that was just clicked
        layout = self._layout = column(*parts, None, gap=gap, margin=margin)
        layout.setContentsMargins(margin, margin, max(margin, 6), margin)
        self.setWidget(frame(layout))
