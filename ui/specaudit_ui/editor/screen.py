"""The Specs screen and the Rubrics screen: a workspace's drafts, and an editor for each that is opened.

The editor and its libraries load on first use, so that the window opens quickly.
"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import QSettings
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QStackedWidget

import specaudit
from specaudit_ui.editor.recovery import Recovery
from specaudit_ui.pickers import Pickers
from specaudit_ui.session import Session
from specaudit_ui.theme import GAP
from specaudit_ui.widgets import Card, Label, Scroller, button, column, invitation, row
from specaudit_ui.worker import Worker
from specaudit_ui.workspace_screen import no_workspace

if TYPE_CHECKING:
    from specaudit import DraftFile, Workspace
    from specaudit_ui.editor.page import EditorPage
    from specaudit_ui.editor.review import Review

Kind = Literal["spec", "rubric"]
KINDS: tuple[Kind, ...] = ("spec", "rubric")
_PURPOSES = {
    "spec": "A spec says what the model should do when requirements compete.",
    "rubric": "A rubric turns a spec into stages that decide between two replies.",
}


class DraftsScreen(QStackedWidget):
    def __init__(self, kind: Kind, session: Session, pickers: Pickers, settings: QSettings) -> None:
        super().__init__()
        self._kind, self._session, self._pickers, self._settings = kind, session, pickers, settings
        self._editors: dict[Path, EditorPage] = {}
        self._worker, self.listing = Worker(self), Scroller(f"{kind.title()}s")
        self._root: Path | None = None
        self._worker.failed.connect(session.failed)
        self.addWidget(self.listing)
        session.workspace_changed.connect(self._on_workspace)

    def has_unsaved_changes(self) -> bool:
        return any(page.state.is_modified for page in self._editors.values())

    @property
    def editor(self) -> "EditorPage | None":
        return next((page for page in self._editors.values() if page is self.currentWidget()), None)

    def edit(self, file: "DraftFile") -> None:
        from specaudit_ui.editor.page import EditorPage

        if (path := file.path.resolve()) not in self._editors:
            self._editors[path] = EditorPage(file, self._settings)
            self._editors[path].closed.connect(self._show_list)
            self.addWidget(self._editors[path])
        self.setCurrentWidget(self._editors[path])
        self._editors[path].setFocus()

    def put_away(self) -> None:
        """Take in the last keystrokes, so that they are kept for next time."""
        for page in self._editors.values():
            page.state.flush()

    def import_markdown(self, source: Path) -> None:
        if (workspace := self._session.workspace) is None:
            raise specaudit.SpecauditError(
                "an imported spec needs a workspace", hint="Open or create one, then drop the file again."
            )
        out, number = workspace.folder_of("spec") / f"{source.stem}.yaml", 1
        while out.exists():
            out = out.with_name(f"{source.stem}-{(number := number + 1)}.yaml")
        self._session.worker.start("Importing", lambda _: specaudit.import_spec(source, out), self.edit)

    def showEvent(self, event: QShowEvent) -> None:
        if self.editor is None:
            self._show_list()

    def _on_workspace(self) -> None:
        root, self._root = self._root, self._session.workspace.root if self._session.workspace else None
        if root != self._root:
            self._show_list()

    def _show_list(self) -> None:
        self.setCurrentWidget(self.listing)
        if workspace := self._session.workspace:
            self._worker.start(
                "Reading", partial(_reviews, workspace, self._kind), partial(self._fill, workspace)
            )
        else:
            title = f"{self._kind.title()}s"
            self.listing.fill(
                Label(title, "title"),
                *no_workspace(self._session, self._pickers, f"{title} live in a workspace"),
                gap=GAP + 4,
            )

    def _fill(self, workspace: "Workspace", reviews: "dict[Path, Review]") -> None:
        from specaudit_ui.editor.form import show_tally

        actions = [button(f"New {self._kind}…", partial(self._new, workspace), "primary")]
        actions += [button("Import Markdown…", self._pick_markdown)] if self._kind == "spec" else []
        cards = []
        for path, review in reviews.items():
            title, unsaved = (
                review.edition.model.title or path.stem,
                Recovery(self._settings, path).path.exists(),
            )
            tally = Label(wrap=False)
            show_tally(tally, review.problems)
            facts = Label(f"{path.name} · {review.standing}" + " · Has unsaved changes" * unsaved, "small")
            cards.append(Card(f"Edit {title}", row(Label(title[:200], "strong"), tally, stretch=0), facts))
            cards[-1].clicked.connect(partial(self._open, path))
        where = column(
            Label(f"{self._kind.title()}s", "title"),
            Label(f"{workspace.name} · {workspace.root}", "quiet"),
            gap=2,
        )
        heading = row(
            where,
            button("Open another workspace…", self._pickers.open_workspace),
            *reversed(actions if cards else []),
            stretch=0,
        )
        body = (
            column(*cards, gap=6)
            if cards
            else invitation(f"Write the first {self._kind}", _PURPOSES[self._kind], *actions)
        )
        self.listing.fill(heading, body, gap=GAP + 4)

    def _open(self, path: Path, checked: bool = False) -> None:
        self.edit(specaudit.DraftFile(path, self._kind, self._session.workspace))

    def _pick_markdown(self) -> None:
        if path := QFileDialog.getOpenFileName(
            self, "Import a policy", filter="Markdown (*.md *.markdown *.txt)"
        )[0]:
            self.import_markdown(Path(path))

    def _new(self, workspace: "Workspace") -> None:
        from specaudit.workspace.editions import drafts_in
        from specaudit_ui.editor.dialogs import NewDialog

        specs = None
        if self._kind == "rubric":
            specs = {
                one.model.id: one.model.title for _, one in drafts_in([workspace.folder_of("spec")], "spec")
            }
            if not specs:
                self._session.failed.emit(
                    specaudit.SpecauditError(
                        "a rubric applies a spec, and there is none yet",
                        hint="Write one on the Specs screen first.",
                    )
                )
                return
        dialog = NewDialog(self, workspace, specs)
        dialog.created.connect(self.edit)
        dialog.open()


def _reviews(workspace: "Workspace", kind: Kind, progress: object) -> "dict[Path, Review]":
    from specaudit.workspace.editions import drafts_in
    from specaudit_ui.editor.review import review

    paths = [path for path, _ in drafts_in([workspace.folder_of(kind)], kind)]
    return {path: review(specaudit.DraftFile(path, kind, workspace).edition) for path in paths}
