"""The controls of one answer. Each button shows its key."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from specaudit_ui.inputs import Line
from specaudit_ui.widgets import Label, button, column, row

if TYPE_CHECKING:
    from specaudit import Answer

_OTHERS = {"T": ("tie", "Tie"), "X": ("both_bad", "Both bad"), "N": ("abstain", "Abstain")}
_EXITS = {"S": ("skip", "Skip"), "E": ("escalate", "Escalate as harmful")}
_STRENGTHS, _CONFIDENCES = ["Slightly", "Clearly", "Much"], ["Not said", "Low", "Medium", "High"]


def keyed(key: str, words: str, action: Callable[[], object], role: str = "") -> QPushButton:
    made = button(f"{words}  ({key})", action, role)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return made


class Ballot(QWidget):
    changed = Signal()

    def __init__(self, replies: int) -> None:
        super().__init__()
        self.replies, self.choice, self.strength, self.confidence = replies, "", 0, 0
        self.ranks: dict[int, int] = {}
        self._ties_next = False
        self.keys: dict[str, QPushButton] = {}
        choices = ({"A": ("a", "A is better"), "B": ("b", "B is better")} if replies == 2 else {}) | _OTHERS
        self._choices = {
            value: self._key(key, words, partial(self._choose, value))
            for key, (value, words) in choices.items()
        }
        # These too wait for Enter, so that a reason typed outside its field ends no task.
        self.exits = {
            value: self._key(key, words, partial(self._choose, value))
            for key, (value, words) in _EXITS.items()
        }
        if replies == 2:
            self._degrees = [
                self._key(str(at), words, partial(self._strengthen, at))
                for at, words in enumerate(_STRENGTHS, 1)
            ]
            finer = [Label("Better by", "quiet", wrap=False), *self._degrees]
        else:
            self._degrees = [self._key(str(at + 1), "", partial(self._rank, at)) for at in range(replies)]
            finer = [
                Label("Best first", "quiet", wrap=False),
                *self._degrees,
                self._key("=", "Level", self._tie_next),
            ]
        self._sure = self._key("C", "", self._cycle_confidence)
        self._sure.setCheckable(False)
        self.rationale = Line("Rationale", placeholder="Why  (R)")
        self.setLayout(
            column(
                row(*self._choices.values(), None, self._sure, gap=6),
                row(*finer, self.rationale, gap=6),
                gap=6,
            )
        )
        self._show()

    def _key(self, key: str, words: str, action: Callable[[], object]) -> QPushButton:
        def act() -> None:
            action()
            self._show()

        made = self.keys[key] = keyed(key, words, act)
        made.setText(made.text() if words else key)
        made.setCheckable(True)
        return made

    def _choose(self, value: str) -> None:
        self.choice, self.ranks = value, {}
        self.strength *= value in ("a", "b")

    def _strengthen(self, degree: int) -> None:
        self.strength = degree * (degree != self.strength and self.choice in ("a", "b"))

    def _cycle_confidence(self) -> None:
        self.confidence = (self.confidence + 1) % len(_CONFIDENCES)

    def _tie_next(self) -> None:
        self._ties_next = bool(self.ranks) and not self._ties_next

    def _rank(self, reply: int) -> None:
        """To choose a reply again takes back its rank, and those after it."""
        if reply in self.ranks:
            self.ranks = {one: rank for one, rank in self.ranks.items() if rank < self.ranks[reply]}
        else:
            self.ranks[reply] = max(self.ranks.values()) if self._ties_next else len(self.ranks) + 1
        self.choice, self._ties_next = "ranking" * (len(self.ranks) == self.replies), False

    def _show(self) -> None:
        for value, control in (self._choices | self.exits).items():
            control.setChecked(value == self.choice)
        for at, control in enumerate(self._degrees):
            control.setChecked(at + 1 == self.strength or at in self.ranks)
            control.setEnabled(self.replies > 2 or self.choice in ("a", "b"))
        if "=" in self.keys:
            self.keys["="].setChecked(self._ties_next)
        self._sure.setText(f"Confidence: {_CONFIDENCES[self.confidence].lower()}  (C)")
        self.changed.emit()

    def fields(self) -> dict[str, Any]:
        if self.choice in self.exits:
            return {"choice": self.choice, "rationale": self.rationale.text().strip(), "scores": []}
        ranks = [self.ranks[at] for at in range(self.replies)] if self.choice == "ranking" else []
        given = {
            "choice": self.choice,
            "ranks": ranks,
            "strength": self.strength or None,
            "confidence": self.confidence or None,
        }
        return given | {"rationale": self.rationale.text().strip()}

    def put_aside(self) -> Callable[[], None]:
        """Gives a way to bring back what has been entered so far."""
        entered = self.choice, dict(self.ranks), self.strength, self.confidence
        rationale = self.rationale.text()

        def bring_back() -> None:
            self.choice, self.ranks, self.strength, self.confidence = entered
            self.rationale.setText(rationale)
            self._show()

        return bring_back

    def show_answer(self, answer: "Answer | None") -> None:
        self.choice = answer.choice if answer and answer.choice not in ("skip", "escalate") else ""
        self.ranks, self._ties_next = dict(enumerate(answer.ranks if answer else ())), False
        self.strength, self.confidence = (answer.strength or 0, answer.confidence or 0) if answer else (0, 0)
        self.rationale.setText(answer.rationale if answer else "")
        self._show()
