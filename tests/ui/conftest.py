import os

import pytest


def pytest_configure(config):
    if os.environ.get("SPECAUDIT_REQUIRE_QT"):
        import PySide6.QtWidgets  # noqa: F401


@pytest.fixture
def settings(tmp_path):
    from PySide6.QtCore import QSettings

    return QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)


@pytest.fixture
def window(qtbot, settings):
    from specaudit_ui.window import MainWindow

    made = MainWindow(settings)
    qtbot.addWidget(made)
    with qtbot.waitActive(made):
        made.show()
        made.activateWindow()
    return made


@pytest.fixture
def user(qtbot, window):
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QDialog, QLabel

    class User:
        records = window.session.records

        def wait(self, condition):
            qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

        def open(self, workspace, screen):
            window.open_paths([str(workspace.root)])
            self.wait(lambda: self.records.snapshot)
            window.go_to(screen)

        def dialog(self, control=None):
            if control:
                qtbot.mouseClick(control, Qt.MouseButton.LeftButton)
            self.wait(lambda: [one for one in window.findChildren(QDialog) if one.isVisible()])
            return [one for one in window.findChildren(QDialog) if one.isVisible()][-1]

        def confirm(self, dialog):
            before = len(self.records.snapshot.ledger.records)
            with qtbot.waitSignal(dialog.accepted, timeout=60_000):
                dialog.confirm.click()
            after = len(self.records.snapshot.workspace.ledger().records)
            assert after > before
            self.wait(lambda: len(self.records.snapshot.ledger.records) == after)

        def reads(self, widget, words):
            return any(words in label.text() for label in widget.findChildren(QLabel) if label.isVisible())

    return User()
