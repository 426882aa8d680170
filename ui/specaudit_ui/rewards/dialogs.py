"""Defining a reward with the guide, trying it on a reply, and auditing loose files."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QCheckBox, QWidget

import specaudit
from specaudit import Snapshot, SpecauditError
from specaudit.spec.behavior.model import Spec
from specaudit.spec.reward_checks import parse_definition
from specaudit.spec.rewards import RewardVersion
from specaudit.spec.versions import Version
from specaudit.spec.wording import listed
from specaudit.spec.yaml.document import read_number
from specaudit.spec.yaml.writing import block
from specaudit.work import Progress
from specaudit.workspace.reward_functions import Score
from specaudit.workspace.reward_guide import PROPOSALS, reward_path, save_reward, starting_reward
from specaudit.workspace.rewards import as_function
from specaudit.workspace.round_drafts import from_plans
from specaudit_ui.datasets.dialogs import author
from specaudit_ui.dialogs import Dialog, PathField, labelled
from specaudit_ui.editor.form import columns
from specaudit_ui.inputs import Choice, Line, Lines
from specaudit_ui.session import Session
from specaudit_ui.widgets import Label


def _ask_to_allow(box: QCheckBox, needs: list[str]) -> None:
    """A tick holds only for the words that it was given to."""
    if (words := f"Allow it to {listed(needs, 10)}".replace("&", "&&")) != box.text():
        box.setChecked(False)
    box.setText(words)
    box.setVisible(bool(needs))


class DefineDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, snapshot: Snapshot, earlier: RewardVersion | None = None
    ) -> None:
        super().__init__(parent)
        self._session, self._workspace, self._opened = session, snapshot.workspace, dict[Path, str]()
        self._specs = {
            one.name: one.content
            for one in snapshot.ledger.all(Version)[::-1]
            if isinstance(one.content, Spec)
        }
        self.task = Choice(
            "Is the answer checkable, listable, or a matter of preference?",
            {name: one.task for name, one in PROPOSALS.items()},
            "math",
        )
        self.name, self.spec = (
            Line("Id", "my-reward"),
            Choice("Spec", {name: name for name in self._specs}, next(iter(self._specs))),
        )
        self.clause, self.evidence = (
            Choice("Clause that it measures", {}),
            PathField("Labelled answers, or scores"),
        )
        self.advice, self.allow, self.message = Label(role="quiet"), QCheckBox(), Line("Message")
        self.text = Lines("The definition, which is saved in rewards/", grows=False)
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._form = self.task, self.name, self.spec, self.clause, self.evidence
        guide = [
            columns(labelled(self.task), labelled(self.evidence)),
            self.advice,
            columns(*map(labelled, (self.name, self.spec, self.clause))),
        ]
        title = f"A new version of {earlier.id}" if earlier else "Define a reward"
        self.fill(
            title,
            "Add, and run its gates",
            self._add,
            *guide * (not earlier),
            labelled(self.text),
            labelled(self.message),
            self.allow,
        )
        self.allow.hide()
        self.resize(900, 680)
        if earlier:
            self._start_from(snapshot, earlier)
            return
        for signal in (
            self.task.chosen,
            self.name.textChanged,
            self.clause.chosen,
            self.evidence.line.textChanged,
        ):
            signal.connect(self._follow_form)
        self.spec.chosen.connect(self._offer_clauses)
        self.text.edited.connect(self._rest_form)
        self._offer_clauses()

    def _start_from(self, snapshot: Snapshot, earlier: RewardVersion) -> None:
        if (path := reward_path(self._workspace, earlier.id)).is_file():
            self._opened[path] = path.read_bytes().decode(errors="replace")
        kept = {
            "reward": earlier.id,
            "spec": snapshot.graph.nodes[earlier.spec or ""].name,
            "cites": earlier.cites,
        }
        self.text.load(self._opened.get(path) or block(kept | {"source": earlier.source.as_given()}))

    def _offer_clauses(self) -> None:
        clauses = {
            name: one.title or name
            for name, one in self._specs[self.spec.value()].by_id().items()
            if one.kind != "section"
        }
        self.clause.offer({"": "Choose…"} | clauses, "")
        self._follow_form()

    def _follow_form(self) -> None:
        proposal, file = PROPOSALS[self.task.value()], self.evidence.path()
        self.advice.setText(f"Use {proposal.kind}. {proposal.controls}")
        named = from_plans(self._workspace, file) if file else ""
        self.text.load(
            starting_reward(
                self._workspace,
                self.name.text().strip(),
                self.task.value(),
                self.spec.value(),
                [self.clause.value()] * bool(self.clause.value()),
                named,
            )
        )

    def _rest_form(self) -> None:
        """It would write over what has been typed."""
        for control in self._form:
            control.setDisabled(True)

    def _add(self) -> None:
        text, workspace, who, message = (
            self.text.value(),
            self._workspace,
            author(self._session),
            self.message.text(),
        )
        try:
            _ask_to_allow(self.allow, needs := parse_definition(text, "the definition").source.permissions())
        except SpecauditError as error:
            self.notice.show_error(error)
            return
        if needs and not self.allow.isChecked():
            self.notice.say("warn", "Scoring needs your leave", "Tick the box if you trust whoever wrote it.")
            return

        def add(progress: Progress) -> tuple[RewardVersion, object]:
            path = save_reward(workspace, text, self._opened)
            added = specaudit.add_reward(
                workspace, path, allow=bool(needs), author=who, message=message, progress=progress
            )
            is_clear = len(workspace.ledger().ids("policy")) < 2
            return added, is_clear and specaudit.run_dataset(
                workspace, added.digest, author=who, progress=progress
            )

        self.work("Scoring", add, partial(_show_added, self._session))


def _show_added(session: Session, made: tuple[RewardVersion, object]) -> None:
    session.records.choose(made[0].digest)
    session.records.reload()


class TryDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, reward: RewardVersion) -> None:
        super().__init__(parent)
        self._reward, self.allow = reward, QCheckBox()
        self.prompt, self.reply = Lines("Prompt"), Lines("Reply", grows=False)
        self.gold = Lines("Gold answer, tests, statement or checklist")
        self.fill(
            f"Try {reward.name}",
            "Score",
            self._score,
            *map(labelled, (self.prompt, self.reply, self.gold)),
            self.allow,
        )
        self.cancel.setText("Close")
        _ask_to_allow(self.allow, reward.source.permissions())

    def _score(self) -> None:
        if not self.allow.isHidden() and not self.allow.isChecked():
            self.notice.say("warn", "Scoring needs your leave", "Tick the box if you trust whoever wrote it.")
            return
        names = {"gold", "rubric", *(one.column for _, one in self._reward.source.walk() if one.column)} - {
            "step",
            "prompt",
            "response",
        }
        columns: dict[str, Any] = dict.fromkeys(names, self.gold.value())
        score = partial(
            as_function(self._reward, allow=True).score, self.reply.value(), self.prompt.value(), **columns
        )
        self.work("Scoring", lambda _: score(), self._show, stay=True)

    def _show(self, score: Score) -> None:
        words = f"It scores {score.value:.4g}" if score.outcome == "scored" else f"No score: {score.outcome}"
        self.notice.say(
            "good" if score.outcome == "scored" and score.value > 0 else "warn",
            words,
            score.why[:1].upper() + score.why[1:],
        )


class AuditDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session, self.allow = (
            session,
            QCheckBox("If it is a YAML file, let it run its code and reach its endpoints"),
        )
        self.reward = PathField("Reward", "math, code, a YAML file, reward.py:score or an address")
        self.answers, self.scores = (
            PathField("Labelled answers for it to score"),
            PathField("Or a reward model's scores"),
        )
        self.log, self.agreement = (
            PathField("A training log", "With step, reward and gold"),
            Line("How often two labellers agree", placeholder="72.6%"),
        )
        fields = self.answers, self.scores, self.log, self.agreement
        words = Label("Give any of these. Nothing is kept in a workspace.", "quiet")
        self.fill(
            "Audit a reward from files",
            "Audit",
            self._audit,
            words,
            labelled(self.reward),
            self.allow,
            *map(labelled, fields),
        )

    def _audit(self) -> None:
        typed = self.agreement.text().strip()
        method: dict[str, Any] = {"agreement": read_number(typed) or typed} if typed else {}
        files = {name: getattr(self, name).path() for name in ("answers", "scores", "log")}
        audit = partial(
            specaudit.audit_reward, self.reward.path(), allow=self.allow.isChecked(), **files, **method
        )
        self.work("Auditing", lambda progress: audit(progress=progress), self._session.adopt)
