import os
import signal
import subprocess
import sys

import pytest

pytest.importorskip("PySide6.QtWidgets", exc_type=ImportError)

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QPushButton

import specaudit
from labelling import label, opened, prompts, write_plan
from simulate import write_jsonl

pytestmark = [
    pytest.mark.qt_log_level_fail("WARNING"),
    pytest.mark.qt_log_ignore("This plugin does not support", "XDG_RUNTIME_DIR"),
]
LABELLING = """
import sys
from PySide6.QtCore import QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton
import specaudit
from specaudit_ui.window import MainWindow

application = QApplication([])
window = MainWindow(QSettings(sys.argv[2], QSettings.Format.IniFormat))
window.show()
window.go_to(window.collect)
window.collect.show_desk(specaudit.find_round(specaudit.Workspace(sys.argv[1]), "first").desk("Kim Vale"))
page = window.collect.page
page.agree.click()
while page.view:
    task = page.desk.pack.tasks[page.position].id
    QTest.keyClicks(page, "b")
    QTest.keyClick(page, Qt.Key.Key_Return)
    print(task, flush=True)
"""


@pytest.fixture
def press(qtbot):
    def keys(*typed):
        for one in typed:
            (qtbot.keyClicks if isinstance(one, str) else qtbot.keyClick)(QApplication.focusWidget(), one)

    return keys


def start(window, user, workspace):
    user.open(workspace, window.collect)
    user.wait(lambda: hasattr(window.collect, "label"))
    dialog = user.dialog(window.collect.label)
    dialog.fields[0].setText("Kim Vale")
    dialog.confirm.click()
    user.wait(lambda: window.collect.page)
    window.activateWindow()
    user.wait(lambda: QApplication.focusWidget() is window.collect.page)
    return window.collect.page


def test_a_window_that_is_killed_while_labelling_loses_no_vote(window, user, workspace, tmp_path):
    found = opened(workspace, prompts(2000))
    command = [sys.executable, "-c", LABELLING, workspace.root, tmp_path / "other.ini"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    ) as process:
        moved_on = [process.stdout.readline().strip() for _ in range(25)]
        process.send_signal(signal.SIGKILL)
        moved_on += process.stdout.read().split()
    page = start(window, user, workspace)
    assert 25 <= len(moved_on) <= page.position <= len(moved_on) + 1 < 2000
    assert {page.desk.votes[task].answer.choice for task in moved_on} == {"b"}
    assert (found.status().seats[0].done, specaudit.verify(workspace).verdict) == (page.position, "pass")


def test_a_whole_answer_and_its_correction_take_only_keys(window, user, workspace, press):
    opened(workspace, [row | {"response_a": f"<b>{row['id']}</b>"} for row in prompts(4)])
    page = start(window, user, workspace)
    assert (user.reads(page, "I agree"), page.view) == (True, None)
    page.agree.click()
    assert any(box.text.toPlainText().startswith("<b>q") for box in page.view.boxes)
    press(
        Qt.Key.Key_Return,
        "b3cc",
        "g",
        "f",
        Qt.Key.Key_Escape,
        "r",
        "a bit terse",
        Qt.Key.Key_Return,
        "s",
        Qt.Key.Key_Return,
        "see",
        Qt.Key.Key_Return,
    )
    first, *others = (page.desk.votes[task.id].answer for task in page.desk.pack.tasks[:3])
    assert (first.choice, first.strength, first.confidence, first.rationale) == ("b", 3, 2, "a bit terse")
    assert (list(first.scores[0].values()), [one.choice for one in others]) == ([0], ["skip", "escalate"])
    press(Qt.Key.Key_Left)
    assert not page.view.boxes[0].text.toPlainText()
    press(Qt.Key.Key_Left, Qt.Key.Key_Left, "t", Qt.Key.Key_Return)
    corrected = page.desk.votes[page.desk.pack.tasks[0].id]
    assert (corrected.answer.choice, corrected.answer.strength, bool(corrected.corrects), page.position) == (
        "tie",
        None,
        True,
        3,
    )


def test_a_pack_opens_with_no_workspace_and_ranks_by_keys(window, user, workspace, tmp_path, press):
    generators = (
        "["
        + ", ".join(f"{{name: m, column: {one}, settings: s}}" for one in ("response_a", "response_b", "id"))
        + "]"
    )
    found = opened(workspace, prompts(2), generators=generators, more="replies: 3")
    window.open_paths([str(found.pack("Kim Vale", tmp_path / "kim.pack")[0])])
    user.wait(lambda: window.collect.page)
    window.collect.page.agree.click()
    press("3", "2", "2", "1", Qt.Key.Key_Return, "=2", Qt.Key.Key_Return, "x", Qt.Key.Key_Return)
    assert user.reads(window.collect.page, "kim.votes back")
    assert [one.answer.ranks for one in window.collect.page.desk.votes.values()] == [[2, 2, 1], []]
    assert found.merge(tmp_path / "kim.votes") == "Merged 2 votes."


def test_from_a_plan_through_a_judge_and_an_adjudication_to_a_dataset(window, user, workspace, server):
    write_plan(workspace, people="share: 50%")
    user.open(workspace, screen := window.collect)
    screen._plan()
    dialog = user.dialog()
    dialog.start.setCurrentIndex(2)
    dialog.start.activated.emit(2)
    dialog.confirm.click()
    user.wait(lambda: dialog.confirm.text() == "Open the round")
    user.confirm(dialog)
    user.wait(lambda: hasattr(screen, "judge"))

    dialog = user.dialog(screen.judge)
    dialog.url.setText(server.url)
    dialog.model.setText("model")
    dialog.confirm.click()
    user.wait(lambda: user.reads(dialog, "120 requests to model"))
    assert not server.requests
    dialog.confirm.click()
    user.wait(lambda: screen.status.judged == 60)
    dialog = user.dialog(screen.route)
    dialog.fields[0].setText("10")
    dialog.confirm.click()
    user.wait(lambda: user.reads(screen, "Routed 10 tasks"))

    label(specaudit.find_round(workspace, "first").desk("Kim Vale"))
    screen.adjudicate.click()
    page = screen.page
    user.wait(page.table.model().rowCount)
    page.decide.click()
    user.wait(lambda: user.reads(page, "needs the annotator's name"))
    page.name.setText("Lead")
    page.winner.setCurrentIndex(1)
    page.cause.setCurrentIndex(1)
    page.reason.setText("It is right")
    page.example.click()
    user.wait(lambda: user.reads(page, "support.yaml has the example"))
    assert specaudit.find_round(workspace, "first").status().adjudicated
    page.closed.emit()
    user.wait(lambda: screen.status.adjudicated)
    (dialog := user.dialog(screen.closing)).fields[1].setChecked(True)
    user.confirm(dialog)
    assert (window.screens.currentWidget(), user.records.dataset.profile.comparisons) == (window.datasets, 60)


def test_a_round_is_planned_in_a_form_and_an_unsaved_answer_survives_a_look_back(
    qtbot, window, user, press, workspace, tmp_path
):
    write_plan(workspace)
    rows = [
        {"question": f"Q{at}", "one": f"First {at}", "two": f"Second {at}", "three": f"3rd {at}" * bool(at)}
        for at in range(6)
    ]
    user.open(workspace, window.collect)
    dialog = user.dialog(
        next(one for one in window.collect.findChildren(QPushButton) if one.text() == "Plan a round…")
    )
    dialog.prompts.line.setText(str(write_jsonl(tmp_path / "replies.jsonl", rows)))
    user.wait(lambda: dialog.replies.count() == 3)
    dialog.replies.item(2).setCheckState(Qt.CheckState.Checked)
    dialog.settings.setText("unknown")
    dialog.drawn.setValue(0)
    dialog.confirm.click()
    user.wait(lambda: dialog.confirm.text() == "Open the round")
    user.confirm(dialog)
    assert specaudit.find_round(workspace, "round-1").record.message == "1 left out because a reply is blank."

    page = start(window, user, workspace)
    page.agree.click()
    press("123", Qt.Key.Key_Return, "31r", "Half done", Qt.Key.Key_Escape, Qt.Key.Key_Left, Qt.Key.Key_Right)
    assert (page.view.ballot.ranks, page.view.ballot.rationale.text()) == ({2: 1, 0: 2}, "Half done")
