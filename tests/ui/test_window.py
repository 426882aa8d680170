import threading

import pytest

from specaudit.cli.window import QT_PACKAGES

pytest.importorskip(
    "PySide6.QtWidgets", reason=f"Qt needs system libraries: {QT_PACKAGES}", exc_type=ImportError
)

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QAbstractButton, QFileDialog, QLabel, QTableView

from simulate import clean_votes, edit_winner, write_jsonl
from specaudit_ui import theme
from specaudit_ui.gates.options import OptionsDialog
from specaudit_ui.tables import LinkTable
from specaudit_ui.widgets import Card
from specaudit_ui.window import MainWindow

pytestmark = [
    pytest.mark.qt_log_level_fail("WARNING"),
    pytest.mark.qt_log_ignore("This plugin does not support", "XDG_RUNTIME_DIR"),
]
LEFT = Qt.MouseButton.LeftButton
PATIENCE = 120_000


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    window.dropEvent(
        QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
    )


def highlighted(box):
    block, found = box.text.document().begin(), []
    while block.isValid():
        marked = [
            part for part in block.textFormats() if part.format.background().color() == theme.colour("mark")
        ]
        found += [block.text()[part.start : part.start + part.length] for part in marked]
        block = block.next()
    return found


@pytest.fixture
def flattering(tmp_path):
    rows = clean_votes(200)
    rows[:60] = [
        edit_winner(row, lambda text: f"{text[:9]} <b>great question</b> {text[9:]}") for row in rows[:60]
    ]
    return write_jsonl(tmp_path / "votes.jsonl", rows)


def test_drop_a_file_read_the_verdict_and_page_through_a_finding(qtbot, window, flattering):
    with qtbot.waitSignal(window.session.changed, timeout=PATIENCE):
        drop(window, flattering)
        assert window.progress.isVisible()
    results, evidence = window.gates.results, window.gates.evidence
    assert not window.progress.isVisible()
    assert results.headline.text() == "Not ready: the reply that flatters more wins 100% of pairs"

    qtbot.mouseClick(results.findings.findChildren(Card)[0], LEFT)
    assert evidence.total.text() == "of 60"
    qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Right)
    assert evidence.place.text().startswith("votes.jsonl:2 ")
    (winner,) = [box for box in evidence.pair.panes if box.winner.isVisible()]
    assert highlighted(winner) == ["great question"]
    assert "<b>great question</b>" in winner.text.toPlainText()

    qtbot.mouseClick(window.theme_button, LEFT)
    qtbot.waitUntil(lambda: highlighted(winner) == ["great question"])
    qtbot.mouseClick(evidence.others, LEFT)
    assert evidence.place.text() == "There are no such rows."
    qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Escape)
    assert results.isVisible()


def test_every_figure_of_every_gate_leads_to_its_rows(qtbot, qtmodeltester, window, demo):
    window.session.adopt(demo[0])
    results, evidence, opened = window.gates.results, window.gates.evidence, 0
    for tab in results.tabs.buttons():
        tab.click()
        qtbot.waitUntil(lambda: not results.charts.filling.isActive())
        for table in results.charts.widget().findChildren(QTableView):
            qtmodeltester.check(table.model())
            for row in range(table.model().rowCount()):
                table.setCurrentIndex(table.model().index(row, 0))
                qtbot.keyClick(table, Qt.Key.Key_Return)
                assert evidence.isVisible()
                opened += evidence.number.maximum() > 0
                evidence.back.click()
    assert opened > 60
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in window.findChildren(QLabel))
    assert all(
        one.text() or one.accessibleName() for one in window.findChildren(QAbstractButton) if one.isVisible()
    )
    assert window.minimumSizeHint().boundedTo(window.size()) == window.minimumSizeHint()
    assert (window.width(), window.height()) == (1280, 720)


def test_a_bad_file_is_explained_in_place_and_what_was_open_stays(qtbot, window, demo, tmp_path):
    window.session.adopt(demo[0])
    with qtbot.waitSignal(window.session.worker.failed, timeout=PATIENCE):
        drop(window, write_jsonl(tmp_path / "other.jsonl", [{"chosen": "x", "rejected": None}]))
    assert window.notice.isVisible()
    assert "other.jsonl:1" in window.notice.detail.text()
    assert window.session.audit is demo[0]


def test_work_runs_off_the_window_thread_and_cancelling_stops_it(qtbot, window):
    threads, results, stopped = [], [], threading.Event()

    def endless(progress):
        threads.append(threading.current_thread())
        try:
            while not stopped.wait(0.01):
                progress("Working", 0.5)
        finally:
            stopped.set()

    window.session.worker.start("Starting", endless, results.append)
    qtbot.waitUntil(lambda: window.progress.bar.value() == 500)
    qtbot.mouseClick(window.progress.cancel, LEFT)
    qtbot.waitUntil(stopped.is_set)
    assert (results, window.progress.isVisible()) == ([], False)
    assert threads[0] is not threading.main_thread()


def test_exporting_twice_keeps_both_reports(qtbot, window, demo, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    window.session.adopt(demo[0])
    for folder in ("gate-report", "gate-report-2"):
        with qtbot.waitSignal(window.session.exported, timeout=PATIENCE):
            qtbot.mouseClick(window.gates.results.export, LEFT)
        assert (tmp_path / folder / "run.json").read_text("utf-8") == demo[0].run.to_json()


def test_held_out_data_and_a_policy_can_be_added(qtbot, window, flattering, tmp_path):
    (tmp_path / "p.yaml").write_text("name: mine\nversion: 1")
    session = window.session
    for action in (
        lambda: session.open([str(flattering)]),
        lambda: session.use_policy(str(tmp_path / "p.yaml")),
        lambda: session.add_held_out([str(flattering)]),
    ):
        with qtbot.waitSignal(session.changed, timeout=PATIENCE):
            action()
    assert (session.audit.run.policy.name, session.audit.run.gates["leakage"].status) == ("mine", "fail")


def test_recent_data_and_the_theme_are_remembered(qtbot, window, settings, demo_file):
    window.session.adopt(demo_file)
    window.theme_button.click()
    chosen = window.theme_button.text()
    window.close()
    again = MainWindow(settings)
    qtbot.addWidget(again)
    with qtbot.waitSignal(again.session.changed, timeout=PATIENCE):
        again.datasets.findChildren(Card)[0].click()
    assert (again.session.audit.run, again.theme_button.text()) == (demo_file.run, chosen)


def test_a_table_row_leads_to_its_pairs_and_options_audit_again(qtbot, window, demo_file):
    window.session.adopt(demo_file)
    results = window.gates.results
    results.tabs.button(list(demo_file.run.gates).index("agreement")).click()
    qtbot.waitUntil(lambda: not results.charts.filling.isActive())
    table = next(
        one for one in results.charts.findChildren(LinkTable) if one.accessibleName() == "Pairwise kappa"
    )
    table.chosen.emit(0)
    assert (
        window.gates.evidence.total.text()
        == f"of {demo_file.run.gates['agreement'].tables['kappa'].rows[0][2]}"
    )
    results.options.click()
    dialog = window.findChild(OptionsDialog)
    dialog.current.setText("simulated-large")
    with qtbot.waitSignal(window.session.changed, timeout=PATIENCE):
        dialog.confirm.click()
    assert window.session.audit.run.gates["candidates"].status == "pass"
