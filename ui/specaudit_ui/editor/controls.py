"""Controls for a number, and for a list of names."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from specaudit.spec.wording import share_text
from specaudit.spec.yaml.document import read_number
from specaudit_ui.inputs import Choice, Line, Slider
from specaudit_ui.widgets import button, column, row


class Number(QFrame):
    """A slider beside a box in which any value can be typed. It is a weight, or with `share` a percentage."""

    changed = Signal(object)
    """With a number, or with text that is not one."""

    def __init__(self, name: str, value: object, *, share: bool = False) -> None:
        super().__init__()
        self._share, self._steps = share, 100 if share else 10
        self.slider = Slider(Qt.Orientation.Horizontal)
        self.slider.setMinimum(0 if share else 1)
        self.slider.setAccessibleName(name)
        self.box = Line(f"{name}, as a number")
        self.box.setFixedWidth(62)
        self.setLayout(row(self.slider, self.box, stretch=0))
        self.setFocusProxy(self.box)
        self._move_slider(value)
        self.box.setText(self._words(value))
        self.slider.valueChanged.connect(self._on_slide)
        self.box.textEdited.connect(self._on_type)

    def _words(self, value: object) -> str:
        if not isinstance(value, int | float):
            return str(value)
        return share_text(value) if self._share else f"{value:.12g}"

    def _move_slider(self, value: object) -> None:
        steps = round(min(max(value, 0), 1e6) * self._steps) if isinstance(value, int | float) else 0
        self.slider.blockSignals(True)
        self.slider.setMaximum(max(50 if self._share else 100, steps))
        self.slider.setValue(steps)
        self.slider.blockSignals(False)

    def _on_slide(self, steps: int) -> None:
        self.box.setText(self._words(steps / self._steps))
        self.changed.emit(steps / self._steps)

    def _on_type(self, typed: str) -> None:
        value = read_number(typed.rstrip("% ") + "%" * self._share)
        self._move_slider(value)
        self.changed.emit(typed.strip() or None if value is None else value)


class _Adder(Choice):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A closed list would add whatever the first key leads to."""
        if event.text().isalnum() or event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.showPopup()
            self.view().keyboardSearch(event.text())
        else:
            super().keyPressEvent(event)


class Names(QFrame):
    changed = Signal(object)

    def __init__(self, name: str, names: Sequence[str], options: Mapping[str, str]) -> None:
        super().__init__()
        chips = []
        for one in names:
            others = [other for other in names if other != one]
            chips.append(button(f"✕  {options.get(one, one)}", partial(self.changed.emit, others), "chip"))
            chips[-1].setAccessibleName(f"Remove {one} from {name}")
            chips[-1].setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.adder = _Adder(
            f"Add to {name}",
            {"": "Add…"} | {key: words for key, words in options.items() if key not in names},
        )
        self.adder.chosen.connect(lambda one: self.changed.emit([*names, one]) if one else None)
        self.setLayout(column(*chips, self.adder, gap=4))
        self.setFocusProxy(self.adder)
