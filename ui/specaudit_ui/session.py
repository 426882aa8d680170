"""What is open, and the actions on it. Screens call these and listen to the signals."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QSettings, Signal

import specaudit
from specaudit.work import Progress
from specaudit_ui.records import Records
from specaudit_ui.worker import Worker

if TYPE_CHECKING:
    from specaudit import Audit, Workspace

RECENT_LIMIT = 6
MARKER = "specaudit.yaml"


def recipes_apart(paths: Sequence[str]) -> tuple[list[str], list[str]]:
    """The data, and the recipes that were chosen or dropped with it."""
    recipes = [path for path in paths if path.lower().endswith((".yaml", ".yml"))]
    return [path for path in paths if path not in recipes], [path.removeprefix("test=") for path in recipes]


class Session(QObject):
    changed = Signal()
    """Another audit is open."""
    exported = Signal(object)
    workspace_changed = Signal()
    failed = Signal(object)
    wanted = Signal(str)
    """The name of a screen to go to, which then shows `records.chosen`."""

    def __init__(self, settings: QSettings, parent: QObject) -> None:
        super().__init__(parent)
        self.worker, self.records, self.settings = Worker(self), Records(self), settings
        self.audit: Audit | None = None
        self.workspace: Workspace | None = None
        self.policy: str | None = None
        self.recipes: list[str] = []
        self.asked: list[str] = []
        """The inputs of the last audit that was started."""
        self.parameters: dict[str, dict[str, Any]] = {}

    @property
    def recent(self) -> list[list[str]]:
        return list(json.loads(str(self.settings.value("recent", "[]"))))

    @property
    def recent_workspaces(self) -> list[str]:
        folders = json.loads(str(self.settings.value("workspaces", "[]")))
        return [folder for folder in folders if Path(folder, MARKER).is_file()]

    def open_workspace(self, folder: str | Path, *, create: bool = False) -> None:
        try:
            self.workspace = specaudit.Workspace.init(folder) if create else specaudit.Workspace.find(folder)
        except specaudit.SpecauditError as error:
            self.failed.emit(error)
            return
        folders = dict.fromkeys([str(self.workspace.root), *self.recent_workspaces])
        self.settings.setValue("workspaces", json.dumps(list(folders)[:RECENT_LIMIT]))
        self.records.follow(self.workspace)
        self.workspace_changed.emit()

    def go(self, screen: str, digest: str | None) -> None:
        self.records.choose(digest)
        self.wanted.emit(screen)

    def open(self, inputs: Sequence[str]) -> None:
        """Audit these `[SPLIT=]PATH`s, by any recipes among them.

        Until that succeeds, what is open stays open.
        """
        self._audit(inputs, self.policy)

    def open_run(self, run: str) -> None:
        """A kept run is worked out again, which both checks it and gives its evidence."""
        if workspace := self.workspace:
            self.worker.start(
                "Running the gates again",
                lambda progress: specaudit.rerun(workspace, run, progress),
                self.adopt,
            )

    def add_held_out(self, paths: Sequence[str]) -> None:
        self.open([*self._opened(), *(f"test={path}" for path in paths)])

    def use_policy(self, policy: str | None) -> None:
        if not (audit := self.audit):
            return

        def work(_: Progress) -> "Audit | None":
            try:
                return audit.under(policy)
            except specaudit.NeedsData:
                return None

        self.worker.start(
            "Applying the policy",
            work,
            lambda again: self.adopt(again, policy) if again else self._audit(self._opened(), policy),
        )

    def use_parameters(self, parameters: dict[str, dict[str, Any]]) -> None:
        if self.audit:
            self._audit(self._opened(), self.policy, parameters)

    def open_demo(self, folder: Path) -> None:
        def work(progress: Progress) -> "tuple[Workspace, Audit]":
            from specaudit.workspace.demo import run_demo

            return run_demo(folder, progress)

        def show(built: "tuple[Workspace, Audit]") -> None:
            self.open_workspace(built[0].root)
            self.adopt(built[1])
            self.wanted.emit("overview")

        self.worker.start("Simulating a workspace", work, show)

    def adopt(self, audit: "Audit", policy: str | None = None) -> None:
        self.audit, self.policy = audit, policy
        if audit.inputs:
            others = [inputs for inputs in self.recent if inputs != self._opened()]
            self.settings.setValue("recent", json.dumps([self._opened(), *others][:RECENT_LIMIT]))
        self.changed.emit()

    def export(self, folder: Path) -> None:
        if audit := self.audit:
            self.worker.start("Writing reports", lambda _: audit.write_reports(folder), self.exported.emit)

    def export_findings(self, path: str) -> None:
        if audit := self.audit:
            self.worker.start(
                "Writing the findings",
                lambda _: audit.write_findings(path),
                lambda _: self.exported.emit([Path(path)]),
            )

    def _opened(self) -> list[str]:
        return [*self.audit.inputs, *self.recipes] if self.audit else []

    def _audit(
        self, inputs: Sequence[str], policy: str | None, parameters: dict[str, dict[str, Any]] | None = None
    ) -> None:
        given = self.parameters if parameters is None else parameters
        self.asked, (data, recipes) = list(inputs), recipes_apart(inputs)

        def show(audit: "Audit") -> None:
            self.parameters, self.recipes = given, recipes
            self.adopt(audit, policy)

        self.worker.start(
            "Starting the audit",
            lambda progress: specaudit.audit(
                data, recipe=recipes, policy=policy, parameters=given, progress=progress
            ),
            show,
        )
