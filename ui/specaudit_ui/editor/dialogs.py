"""The dialogs for starting a draft and for publishing one."""

import copy
from collections.abc import Mapping

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import QWidget

import specaudit
from specaudit.spec.parts import slug
from specaudit.spec.versions import Version
from specaudit.workspace.publishing import Plan, git_author
from specaudit.workspace.starters import STARTERS
from specaudit_ui.dialogs import Dialog, labelled
from specaudit_ui.editor.diff_view import DiffView
from specaudit_ui.editor.form import columns
from specaudit_ui.editor.state import DraftState
from specaudit_ui.inputs import Choice, Line
from specaudit_ui.widgets import Label


class NewDialog(Dialog):
    created = Signal(object)

    def __init__(
        self, parent: QWidget, workspace: specaudit.Workspace, specs: Mapping[str, str] | None
    ) -> None:
        """With `specs`, by id, it starts a rubric for one of them."""
        super().__init__(parent)
        self._workspace, self._specs = workspace, specs
        blank = (
            "A check for each hard constraint, and the usual stages"
            if specs
            else "Nothing but the usual levels of authority"
        )
        self.title, self.starter = Line("Title"), Choice("Start from", {"": blank} | STARTERS)
        self.spec = Choice("The spec that it applies", specs or {}, next(iter(specs or [""])))
        self.fill(
            f"New {'rubric' if specs else 'spec'}",
            "Create",
            self._create,
            *map(labelled, [self.title, *[self.spec] * bool(specs), self.starter]),
        )

    def _create(self) -> None:
        title, starter = self.title.text().strip(), self.starter.value() or None
        name = slug(title, (), starter or (self.spec.value() if self._specs else "spec"))
        try:
            if self._specs:
                file = specaudit.new_rubric(self._workspace, name, self.spec.value(), starter)
            else:
                file = specaudit.new_spec(self._workspace, name, starter)
            file.draft = file.draft.set("title", title or file.draft.model.title)
            file.save()
        except specaudit.SpecauditError as error:
            self.notice.show_error(error)
            return
        self.created.emit(file)
        self.accept()


class PublishDialog(Dialog):
    published = Signal(object)

    def __init__(self, parent: QWidget, state: DraftState, plan: Plan, settings: QSettings) -> None:
        super().__init__(parent)
        self._state, self._settings = state, settings
        self.version = Line("Version", plan.version)
        self.author = Line(
            "Author", str(settings.value("author", "")) or git_author(state.file.workspace), "Your name"
        )
        self.message = Line("Message", placeholder="Why it changed" if plan.parent else "What it is for")
        self.diff = DiffView()
        spec = plan.edition.spec
        bound = (
            f" It applies version {spec.published.version} of “{spec.model.title}”."
            if spec and spec.published
            else ""
        )
        words = Label(
            f"A published version never changes. The draft is saved, and stays open for more work.{bound}",
            "quiet",
        )
        fields = columns(*map(labelled, [self.version, self.author, self.message]), shares=[1, 2, 5])
        self.fill(
            f"Publish “{plan.edition.model.title}”",
            "Publish",
            self._publish,
            words,
            *[self.diff] * bool(plan.diff),
            fields,
        )
        self.resize(900, 600 if plan.diff else 0)
        if plan.caution:
            self.notice.say("warn", "! The spec has a newer version", plan.caution)
        if plan.diff and plan.parent:
            self.diff.show_diff(plan.diff, (f"Version {plan.parent.version}", "The draft"))
        (self.message if self.author.text() else self.author).setFocus()

    def _publish(self) -> None:
        file = copy.copy(self._state.file)
        author, message, version = self.author.text(), self.message.text(), self.version.text()

        def finish(made: Version) -> None:
            self._settings.setValue("author", made.author)
            self._state.take_saved("the version number", file.saved or "")
            self._state.check()
            self.published.emit(made)

        self.work(
            "Publishing",
            lambda _: specaudit.publish(file, author=author, message=message, version=version),
            finish,
        )
