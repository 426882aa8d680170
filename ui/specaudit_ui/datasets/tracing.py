"""One final pair, with its candidates, raw votes, transformations and source line."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

import specaudit
from specaudit.documents.passages import passage
from specaudit.spec.entries import DatasetVersion
from specaudit.workspace.datasets import PairTrace
from specaudit_ui.dialogs import Dialog
from specaudit_ui.gates.evidence import SHOWN_CHARACTERS, conversation
from specaudit_ui.inputs import Line
from specaudit_ui.tables import Table
from specaudit_ui.text_box import TextBox
from specaudit_ui.widgets import Label, button, row


class TraceDialog(Dialog):
    def __init__(
        self, parent: QWidget, workspace: specaudit.Workspace, dataset: DatasetVersion, pair: int = 1
    ) -> None:
        super().__init__(parent)
        self._workspace, self._dataset = workspace, dataset
        self.wanted = Line("Pair", str(pair), "Its number or key, id=ID, or FILE:LINE")
        self.headline, self.source, self.steps = Label(role="strong"), Label(role="small"), Label()
        self.source.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.prompt, self.replies = TextBox("Prompt"), [TextBox("Reply A"), TextBox("Reply B")]
        self.prompt.setMaximumHeight(100)
        self.votes = Table("Raw votes", PairTrace.VOTE_HEADER, [], stretch=(6,), most_rows=4)
        asking = row(
            Label("Number or key, id=ID, or FILE:LINE", "quiet", wrap=False),
            self.wanted,
            button("Quote it on the card", self._quote),
            stretch=1,
        )
        self.fill(
            f"Trace a pair of {dataset.name}",
            "Trace",
            self._trace,
            asking,
            self.headline,
            self.source,
            self.prompt,
            row(*self.replies),
            self.votes,
            self.steps,
        )
        self.cancel.setText("Close")
        self._shown = 1
        self.resize(980, 690)
        self.wanted.selectAll()
        self._trace()

    def _trace(self) -> None:
        wanted = self.wanted.text()
        self.work(
            "Looking",
            lambda _: specaudit.trace_pair(self._workspace, self._dataset.digest, wanted),
            self._show,
            stay=True,
        )

    def _quote(self) -> None:
        def confirm(traced: PairTrace) -> None:
            self.notice.say("good", f"✓ The card quotes pair {traced.pair}", "")

        self.work(
            "Saving",
            lambda _: specaudit.quote_pair(self._workspace, self._dataset.digest, self._shown),
            confirm,
            stay=True,
        )

    def _show(self, traced: PairTrace) -> None:
        self._shown = traced.pair
        self.headline.setText(traced.headline)
        self.source.setText(traced.source_text)
        self.prompt.show_text(
            "Prompt", conversation([(turn["role"].title(), turn["content"]) for turn in traced.prompt])
        )
        for box, side, reply in zip(self.replies, "ab", (traced.a, traced.b), strict=True):
            title = " · ".join(filter(None, [f"Reply {side.upper()}", reply.generator]))
            box.show_text(title, passage(reply.text, [], SHOWN_CHARACTERS), won=traced.label == side)
        self.votes.set_rows(traced.vote_cells())
        self.steps.setText(
            "\n".join(
                f"{one.source} → {one.dataset}: {one.message} {one.effect}" for one in traced.transformations
            )
            or "It is as it was in its source file."
        )
