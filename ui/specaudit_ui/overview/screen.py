from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from specaudit_ui.inputs import MenuButton
from specaudit_ui.pickers import Pickers
from specaudit_ui.session import Session
from specaudit_ui.tables import LinkTable
from specaudit_ui.widgets import Card, Label, Part, badge, button, column, invitation, row, status_cell
from specaudit_ui.workspace_screen import WorkspaceScreen

if TYPE_CHECKING:
    from specaudit import Snapshot
    from specaudit.workspace.attention import Concern

MOST_SHOWN = 30
_STEPS = {
    "collect": "Collect",
    "gates": "See the gates",
    "signoff": "Go to sign-off",
    "lineage": "See its lineage",
    "datasets": "Go to Datasets",
}


class OverviewScreen(WorkspaceScreen):
    def __init__(self, session: Session, pickers: Pickers) -> None:
        super().__init__("Overview", session, pickers)

    def show_snapshot(self, snapshot: "Snapshot") -> None:
        from specaudit.workspace.attention import headline
        from specaudit_ui.overview import checks

        workspace, concerns = snapshot.workspace, self.records.concerns
        menu: dict[str, Callable[[], object]] = {
            "Verify this workspace": self.verify,
            "Check a file before training…": partial(checks.CheckDialog.ask, self, self.session),
            "Verify an audit bundle…": partial(checks.BundleDialog.ask, self),
        }
        others = {
            "Open another…": self.pickers.open_workspace,
            "Create a workspace…": self.pickers.create_workspace,
        }
        self.headline = Label(headline(snapshot, concerns), "title")
        title = column(self.headline, Label(f"{workspace.name} · {workspace.root}", "quiet"), gap=2)
        parts: list[Part] = [
            row(
                title,
                MenuButton("Workspace…", lambda: others),
                MenuButton("Verify…", lambda: menu),
                stretch=0,
            )
        ]
        parts += [column(*map(self._card, concerns[:MOST_SHOWN]), gap=6)] if concerns else []
        parts += (
            [Label(f"`specaudit status` lists the other {len(concerns) - MOST_SHOWN:,}.", "quiet")]
            if len(concerns) > MOST_SHOWN
            else []
        )
        latest = [
            node
            for node in snapshot.graph.nodes.values()
            if node.kind not in ("run", "signoff")
            and snapshot.ledger.is_latest(snapshot.ledger.entry(node.id))
        ]
        latest.sort(
            key=lambda node: ["dataset", "reward", "model", "round", "rubric", "spec"].index(node.kind)
        )
        if latest:
            table = LinkTable(
                "Latest versions",
                ["Kind", "Name", "Status", ""],
                [[one.kind.title(), one.name, status_cell(one.status), one.detail] for one in latest],
                stretch=(3,),
                most_rows=14,
            )
            table.link_rows()
            table.chosen.connect(lambda at: self.session.go("lineage", latest[at].id))
            parts.append(column(Label("Latest versions", "strong"), table, gap=2))
        if not snapshot.ledger.ids("dataset"):
            steps = (
                button("Write a spec", partial(self.session.go, "specs", None)),
                button("Add a dataset", partial(self.session.go, "datasets", None), "primary"),
            )
            parts.append(
                invitation(
                    "Begin with the spec, or with the data",
                    "Data that is labelled under a published rubric can be traced back to it.",
                    *steps,
                )
            )
        self.show_parts(*parts)

    def _card(self, concern: "Concern") -> Card:
        heading = row(
            badge(concern.status),
            Label(concern.title, "strong"),
            Label(f"{_STEPS[concern.step]} →", "small", wrap=False),
            stretch=1,
        )
        card = Card(concern.title, heading, Label(concern.detail, "quiet"))
        card.clicked.connect(partial(self._follow, concern))
        return card

    def _follow(self, concern: "Concern", checked: bool = False) -> None:
        if concern.step == "gates" and concern.about:
            self.session.open_run(concern.about)
        else:
            self.session.go(concern.step, concern.about)
