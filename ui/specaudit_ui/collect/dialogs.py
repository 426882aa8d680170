"""The short questions that a round's actions ask."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QCheckBox, QWidget

from specaudit import SpecauditError
from specaudit.work import Progress
from specaudit_ui.dialogs import Dialog, labelled
from specaudit_ui.widgets import Label


class Question(Dialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        verb: str,
        words: str,
        fields: Sequence[QWidget],
        job: Callable[[], Callable[[Progress], Any]],
        then: Callable[[Any], object],
    ) -> None:
        """`job` reads the fields, and gives the work to do off the window's thread."""
        super().__init__(parent)
        self.fields = fields

        def go() -> None:
            try:
                self.work(verb, job(), then)
            except SpecauditError as error:
                self.notice.show_error(error)

        shown = (one if isinstance(one, QCheckBox) else labelled(one) for one in fields)
        self.fill(title, verb, go, Label(words, "quiet"), *shown, None)
        fields[0].setFocus()
