from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import specaudit
from specaudit_ui.gates.evidence import EvidencePage
from specaudit_ui.gates.selection import Selection
from specaudit_ui.pickers import Pickers
from specaudit_ui.session import Session
from specaudit_ui.tables import Table
from specaudit_ui.widgets import Label, Part, banner, button, column, row, status_cell
from specaudit_ui.workspace_screen import WorkspaceScreen

if TYPE_CHECKING:
    from specaudit import Snapshot
    from specaudit.spec.entries import Gated
    from specaudit.workspace.reviews import Review
    from specaudit_ui.signoff.review_page import ReviewPage


class SignOffScreen(WorkspaceScreen):
    def __init__(self, session: Session, pickers: Pickers) -> None:
        super().__init__("Sign-off", session, pickers)
        self.reviewing: ReviewPage | None = None
        self._typed: dict[str, dict[str, str]] = {}
        self.evidence = EvidencePage()
        self.evidence.closed.connect(self.refresh)

    def show_snapshot(self, snapshot: "Snapshot") -> None:
        if (dataset := self.records.gated) is None:
            self.show_no_dataset("Once its gates have been run, it can be submitted and approved here.")
        elif self.reviewing and self.reviewing.review.dataset.digest == dataset.digest:
            self.show_page(self.reviewing)
        else:
            self.show_parts(
                row(Label("Sign-off", "title"), self.dataset_picker(), stretch=0),
                *self._standing(snapshot, dataset),
            )

    def _standing(self, snapshot: "Snapshot", dataset: "Gated") -> Iterator[Part]:
        from specaudit.spec.statements import ACTION_NAMES
        from specaudit_ui.signoff.sign_dialog import SignDialog

        standing, runs = snapshot.standing(dataset), snapshot.ledger.runs(dataset)
        yield banner(standing.state, dataset.name, standing.why)
        is_submitted = bool(
            runs and standing.submission and standing.submission.subjects.get("run") == runs[0].digest
        )
        veto = "revoke" if standing.approvals else "refuse"

        def ask(action: str, verb: str, words: str) -> None:
            sign = getattr(specaudit, action)
            SignDialog(
                self,
                self.session,
                f"{verb} {dataset.name}",
                verb,
                words,
                lambda key, name, message, _: sign(
                    snapshot.workspace, dataset.digest, key, name=name, message=message
                ),
            ).open()

        self.submit = button(
            "Submit the latest run…",
            partial(ask, "submit", "Submit", "Someone other than you must then approve it."),
            "" if is_submitted else "primary",
        )
        self.submit.setEnabled(bool(runs) and not is_submitted)
        self.review = button(
            "Review…",
            partial(self._review, dataset),
            "primary" if is_submitted and standing.state != "approved" else "",
        )
        self.review.setEnabled(bool(runs))
        self.veto = button(
            f"{veto.title()}…",
            partial(
                ask,
                veto,
                veto.title(),
                "This beats every approval of these bytes, until you yourself take it back.",
            ),
        )
        yield row(self.submit, self.review, self.veto, None)
        if (run := standing.run or next(iter(runs), None)) is None:
            yield row(
                Label("The gates have not been run on this version.", "quiet"),
                button(
                    f"Go to {dataset.kind.title()}s",
                    partial(self.session.go, f"{dataset.kind}s", dataset.digest),
                ),
                None,
            )
            return
        until = {
            one.gate: f" Waived until {one.expires}, for {one.scope}: {one.reason}"
            for one in standing.waivers
        }
        gates = [
            [name.title(), status_cell(gate.status), gate.summary + until.get(name, "")]
            for name, gate in run.gates.items()
        ]
        gates += [
            ["Reading", status_cell("incomplete"), why + until.get(name, "")]
            for name, why in run.blockers().items()
            if name not in run.gates
        ]
        yield column(
            Label(f"Gates, in {run.name}", "strong"),
            Table("Gates", ["", "", ""], gates, stretch=(2,), lines=2),
            gap=2,
        )
        if decisions := snapshot.approvals.about(dataset):
            nodes, counting = (
                snapshot.graph.nodes,
                {one.digest for one in snapshot.approvals.in_force(dataset)},
            )
            rows = [
                [
                    ACTION_NAMES[one.decision.action],
                    one.decision.signer,
                    one.time[:16].replace("T", " "),
                    "✓ Valid"
                    if one.digest in counting
                    else status_cell(
                        nodes[one.digest].status
                        if nodes[one.digest].status in ("untrusted", "broken")
                        else "superseded"
                    ),
                    one.decision.message,
                ]
                for one in decisions
            ]
            yield column(
                Label("Signed decisions", "strong"),
                Table(
                    "Signed decisions",
                    ["Decision", "Signer", "Time (UTC)", "Signature", "Message"],
                    rows,
                    stretch=(4,),
                ),
                gap=2,
            )

    def _review(self, dataset: "Gated") -> None:
        workspace = self.session.workspace
        assert workspace
        self.session.worker.start(
            "Running the gates again",
            lambda progress: specaudit.review(workspace, dataset.digest, progress=progress),
            self._show_review,
        )

    def _show_review(self, review: "Review") -> None:
        from specaudit_ui.signoff.review_page import ReviewPage

        self._drop_review()
        self.reviewing = ReviewPage(self.session, review, self._typed.setdefault(review.run.digest, {}))
        self.reviewing.supplied.connect(partial(self._review, review.dataset))
        self.reviewing.selected.connect(self._show_rows)
        self.reviewing.closed.connect(self._drop_review)
        self.refresh()

    def _drop_review(self) -> None:
        if old := self.reviewing:
            self.reviewing = None
            self.refresh()
            old.deleteLater()

    def _show_rows(self, selection: Selection) -> None:
        self.show_page(self.evidence)
        self.evidence.show_selection(selection, str)
