"""A submitted run, gate by gate, with its evidence, a random sample, and a waiver for whatever blocks."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QPushButton, QWidget

import specaudit
from specaudit.documents.charts import charts
from specaudit.records import Finding
from specaudit.spec.statements import SignOff, Waiver, read_day
from specaudit.spec.wording import counted, listed
from specaudit.work import Progress
from specaudit.workspace.reviews import Review
from specaudit.workspace.signing import check_waivers
from specaudit_ui.dialogs import Dialog, PathField, labelled
from specaudit_ui.editor.form import columns
from specaudit_ui.gates import selection
from specaudit_ui.gates.chart_view import chart_view
from specaudit_ui.inputs import Line
from specaudit_ui.notices import Notice
from specaudit_ui.session import Session
from specaudit_ui.signoff.sign_dialog import SignDialog, Signing
from specaudit_ui.theme import GAP
from specaudit_ui.widgets import Label, Part, Scroller, badge, button, column, frame, row

FINDINGS_SHOWN, USUAL_DAYS = 4, 90


class ReviewPage(QWidget):
    selected = Signal(object)
    closed = Signal()
    supplied = Signal()

    def __init__(self, session: Session, review: Review, typed: dict[str, str]) -> None:
        """`typed` keeps the waivers' fields, by gate and name, for the next review of this run."""
        super().__init__()
        self._typed = typed
        self._session, self.review, self.notice = session, review, Notice()
        self.waivers: dict[str, tuple[Line, Line, Line]] = {}
        self.copy: dict[str, QPushButton] = {}
        self.accept_loosened, self.withdraw = (
            QCheckBox("I approve in the knowledge of this"),
            QCheckBox("Take back my own refusal or revocation"),
        )
        self.accept_revoked = QCheckBox("That does not hold for this version")
        self.approve = button(
            "Approve with waivers…" if review.run.blockers() else "Approve…", self._approve, "primary"
        )
        self.approve.setEnabled(review.submission is not None)
        sample = selection.Selection(
            "A random sample",
            f"Drawn with the seed {review.seed}, which is signed with your approval.",
            review.sample(),
        )
        self.sample = button(
            f"Read {len(sample.rows)} random {review.audit.run.dataset.unit}s",
            partial(self.selected.emit, sample),
        )
        submitted = (
            f"{review.submission.name}. {review.submission.decision.message}"
            if review.submission
            else "It must be submitted before it can be approved."
        )
        title = column(Label(f"Review {review.dataset.name}", "title"), Label(submitted, "quiet"), gap=0)
        sheet = Scroller("Gates")
        sheet.fill(
            row(
                Label(review.assurance),
                *[button("Supply them…", self._restore)] * bool(review.absent),
                stretch=0,
            ),
            *self._cautions(),
            *map(self._gate, dict.fromkeys([*review.run.blockers(), *review.run.gates])),
        )
        heading = row(
            button("← Back", self.closed.emit),
            title,
            self.sample,
            button("Refuse…", self._refuse),
            self.approve,
            stretch=1,
        )
        self.setLayout(column(heading, self.notice, sheet))

    def _restore(self) -> None:
        workspace, dialog = self._session.workspace, Dialog(self.parentWidget() or self)
        assert workspace
        files = PathField("Source files", "The files as they were added", several=True)

        def restore() -> None:
            paths = files.paths()
            dialog.work("Copying", lambda _: specaudit.restore_sources(workspace, paths), lambda _: None)

        words = Label(
            f"Absent: {listed(self.review.absent, 12)}. They are matched by digest, and stay out of git.",
            "quiet",
        )
        dialog.fill("Supply the source files", "Supply", restore, words, labelled(files), None)
        dialog.accepted.connect(self.supplied)
        dialog.open()

    def _cautions(self) -> Iterator[Part]:
        if changes := self.review.loosened:
            yield frame(
                column(
                    Label("! The policy was loosened after a run that did not pass", "strong"),
                    *map(Label, changes),
                    self.accept_loosened,
                    gap=4,
                    margin=GAP,
                ),
                wash="warn",
            )
        if revoked := self.review.revoked.values():
            warning = Label("! It comes from data that was revoked", "strong")
            yield frame(
                column(warning, *map(Label, revoked), self.accept_revoked, gap=4, margin=GAP), wash="warn"
            )
        snapshot = self._session.records.snapshot
        if snapshot and (standing := snapshot.standing(self.review.dataset)).state in ("refused", "revoked"):
            yield frame(
                column(Label(f"✗ {standing.why}", "strong"), self.withdraw, gap=4, margin=GAP), wash="bad"
            )

    def _gate(self, name: str) -> Part:
        audit, blockers, line = self.review.audit, self.review.run.blockers(), self.review.run.gates.get(name)
        title = row(
            Label(name.replace("_", " ").capitalize(), "headline", wrap=False),
            badge(line.status if line else "incomplete"),
            None,
        )
        parts: list[Part] = [title, Label(line.summary if line else blockers[name])]
        if gate := audit.run.gates.get(name):
            for chart in (one for one in charts(gate) if one.kind in ("overall", "counts")):
                if not (
                    pinned := replace(chart, rows=[one for one in chart.rows if one.is_for_signers])
                ).rows:
                    continue
                view = chart_view(pinned, str)
                view.chosen.connect(
                    lambda at, rows=pinned.rows: self.selected.emit(selection.of_row(audit, name, rows[at]))
                )
                parts.append(view)
            for finding in (one for one in gate.findings[:FINDINGS_SHOWN] if one.rows):
                see = button(
                    f"See {counted(finding.rows, audit.run.dataset.unit)}",
                    partial(self._show_finding, name, finding),
                    "chip",
                )
                parts.append(row(badge(finding.severity), Label(finding.title), see, stretch=1))
        if name in blockers:
            day = datetime.now(UTC).date() + timedelta(USUAL_DAYS)
            self.waivers[name] = (
                Line("To waive it: the reason", placeholder="Why it is acceptable"),
                Line("Scope", placeholder="For which uses"),
                Line("Last day", str(day)),
            )
            for field in self.waivers[name]:
                key = f"{name} {field.accessibleName()}"
                field.setText(self._typed.get(key, field.text()))
                field.textChanged.connect(partial(self._typed.__setitem__, key))
            parts.append(columns(*map(labelled, self.waivers[name]), shares=[4, 3, 1]))
            if len(blockers) > 1:
                self.copy[name] = button("Copy to the empty waivers", partial(self._copy, name), "chip")
                parts.append(row(None, self.copy[name]))
        return frame(column(*parts, gap=6, margin=GAP + 2), role="box")

    def _copy(self, name: str) -> None:
        for lines in self.waivers.values():
            if not lines[0].text().strip():
                for line, source in zip(lines, self.waivers[name], strict=True):
                    line.setText(source.text())

    def _show_finding(self, gate: str, finding: Finding) -> None:
        self.selected.emit(selection.of_finding(self.review.audit, gate, finding))

    def _approve(self) -> None:
        review, workspace = self.review, self._session.workspace
        assert workspace
        try:
            waivers = [
                Waiver(
                    gate=name,
                    reason=why.text().strip(),
                    scope=scope.text().strip(),
                    expires=read_day(day.text()),
                )
                for name, (why, scope, day) in self.waivers.items()
            ]
            check_waivers(review.run, waivers)
            if review.loosened and not self.accept_loosened.isChecked():
                raise specaudit.SpecauditError(
                    "the policy was loosened", hint="Read how, and tick the box if you accept it."
                )
            if review.revoked and not self.accept_revoked.isChecked():
                raise specaudit.SpecauditError(
                    "it comes from data that was revoked", hint="Read why, and tick the box if it is cured."
                )
        except specaudit.SpecauditError as error:
            self.notice.show_error(error)
            return
        self.notice.hide()
        options = partial(
            specaudit.approve,
            waivers=waivers,
            seed=review.seed,
            run=review.run.digest,
            withdraw=self.withdraw.isChecked(),
            accept_loosened=self.accept_loosened.isChecked(),
            accept_revoked=self.accept_revoked.isChecked(),
        )

        def sign(key: specaudit.Key, name: str | None, message: str, progress: Progress) -> SignOff:
            return options(
                workspace, review.dataset.digest, key, name=name, message=message, progress=progress
            )

        words = (
            "You sign the digests of the data, spec, rubric, "
            f"policy and run{', and your waivers' * bool(waivers)}. The gates run once more first."
        )
        if review.submission:
            words += f" {review.submission.decision.signer} submitted it, and cannot be its only approver."
        self._ask("Approve", words, sign)

    def _refuse(self) -> None:
        workspace, digest = self._session.workspace, self.review.dataset.digest
        assert workspace
        self._ask(
            "Refuse",
            "This beats every approval of these bytes, until you yourself take it back.",
            lambda key, name, message, _: specaudit.refuse(
                workspace, digest, key, name=name, message=message
            ),
        )

    def _ask(self, verb: str, words: str, sign: Signing) -> None:
        dialog = SignDialog(
            self.parentWidget() or self,
            self._session,
            f"{verb} {self.review.dataset.name}",
            verb,
            words,
            sign,
        )
        dialog.accepted.connect(self.closed)
        dialog.open()
