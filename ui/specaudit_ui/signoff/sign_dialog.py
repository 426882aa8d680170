"""Signing a decision: with a key that the workspace lists, another that the user has, or a new one."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

import specaudit
from specaudit.spec.statements import SignOff
from specaudit.work import Progress
from specaudit.workspace.identities import own_keys, usable_keys
from specaudit_ui.dialogs import Dialog, PathField, labelled
from specaudit_ui.inputs import Choice, Line
from specaudit_ui.session import Session
from specaudit_ui.widgets import Label, column, frame

Signing = Callable[[specaudit.Key, str | None, str, Progress], SignOff]
_OTHER, _NEW = "other", "new"


class SignDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, title: str, verb: str, words: str, sign: Signing
    ) -> None:
        super().__init__(parent)
        assert session.workspace
        self._session, self._workspace, self._sign = session, session.workspace, sign
        self.key, self.file = (
            Choice("Sign as", {}),
            PathField("Your SSH key", "A private key, or a .pub file for ssh-agent"),
        )
        self.name, self.passphrase = (
            Line("Your name", placeholder="An email address, or a name with no spaces"),
            Line("Passphrase", placeholder="If the key has one"),
        )
        self.passphrase.setEchoMode(QLineEdit.EchoMode.Password)
        self.message = Line("Message", placeholder="Why")
        hint = (
            "The key is added to the workspace's allowed_signers. "
            "Whoever runs the check before training keeps a list of their own."
        )
        self._file_part, self._name_part = (
            frame(column(labelled(self.file))),
            frame(column(labelled(self.name, hint))),
        )
        self.fill(
            title,
            f"Sign and {verb.lower()}",
            self._confirm,
            Label(words, "quiet"),
            labelled(self.key),
            self._file_part,
            self._name_part,
            labelled(self.passphrase),
            labelled(self.message),
            None,
        )
        self._offer_keys()
        self.key.chosen.connect(self._follow_choice)
        self._worker.failed.connect(self._offer_keys)

    def _offer_keys(self) -> None:
        """A key that was just made is there to use, even if signing then failed."""
        known = {str(path): f"{name} ({path.name})" for path, name in usable_keys(self._workspace).items()}
        usual = self.key.value() if self.key.count() else str(self._session.settings.value("key", ""))
        made = next(
            (path for path, words in known.items() if words.startswith(f"{self.name.text().strip()} (")), None
        )
        self._unlisted = {
            str(path): f"{path.name}, which is not yet listed here"
            for path in own_keys()
            if str(path) not in known
        }
        options = (
            known
            | self._unlisted
            | {_OTHER: "Another key of mine…", _NEW: "A new key, kept outside the workspace…"}
        )
        self.key.offer(
            options,
            made
            or (
                usual
                if usual in options
                else next(
                    (one for one in options if one in known or Path(one).name.startswith("signing-")), _NEW
                )
            ),
        )
        self._follow_choice()

    def _follow_choice(self) -> None:
        self._file_part.setVisible(self.key.value() == _OTHER)
        self._name_part.setVisible(self.key.value() in (_OTHER, _NEW, *self._unlisted))

    def _confirm(self) -> None:
        choice, file, workspace = self.key.value(), self.file.path(), self._workspace
        if choice in self._unlisted:
            choice, file = _OTHER, choice
        name, passphrase, message = (
            self.name.text().strip(),
            self.passphrase.text(),
            self.message.text().strip(),
        )

        def sign(progress: Progress) -> SignOff:
            path = (
                specaudit.new_key(workspace, name, passphrase)
                if choice == _NEW
                else file or ""
                if choice == _OTHER
                else choice
            )
            key = specaudit.load_key(path, passphrase)
            if choice == _OTHER:
                specaudit.trust(workspace, name, key)
            return self._sign(key, name if choice in (_NEW, _OTHER) else None, message, progress)

        def finish(signed: SignOff) -> None:
            self._session.settings.setValue("key", choice if choice not in (_NEW, _OTHER) else "")
            self._session.records.reload()

        self.work("Signing", sign, finish)
