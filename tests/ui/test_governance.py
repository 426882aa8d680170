import pytest

pytest.importorskip("PySide6.QtWidgets", exc_type=ImportError)

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

import specaudit
from hostile import hostile_team
from simulate import clean_votes, write_jsonl
from specaudit_ui.widgets import Card

pytestmark = [
    pytest.mark.qt_log_level_fail("WARNING"),
    pytest.mark.qt_log_ignore("This plugin does not support", "XDG_RUNTIME_DIR"),
]


def cells(table, column):
    return [table.model().index(row, column).data() for row in range(table.model().rowCount())]


def test_from_a_file_to_an_approval_with_a_waiver_and_its_revocation(
    qtbot, window, user, workspace, tmp_path
):
    user.open(workspace, window.datasets)
    dialog = user.dialog(window.datasets.versions.add)
    dialog.files.line.setText(str(write_jsonl(tmp_path / "votes.jsonl", clean_votes(700))))
    user.confirm(dialog)
    user.confirm(user.dialog(window.datasets.versions.run))
    assert (window.screens.currentWidget(), window.session.audit.verdict) == (window.gates, "incomplete")

    screen = window.signoff
    window.go_to(screen)
    dialog = user.dialog(screen.submit)
    dialog.name.setText("lead")
    user.confirm(dialog)
    screen.review.click()
    user.wait(lambda: screen.reviewing)
    page = screen.reviewing
    page.sample.click()
    assert screen.evidence.total.text() == "of 20"
    screen.evidence.back.click()
    page.approve.click()
    assert user.reads(page.notice, "needs a reason and a scope")
    for line, words in zip(page.waivers["order"], ["Not recorded", "The pilot"], strict=False):
        qtbot.keyClicks(line, words)
    page.copy["order"].click()
    dialog = user.dialog(page.approve)
    dialog.key.offer({"new": ""}, "new")
    dialog.name.setText("auditor")
    user.confirm(dialog)
    user.wait(lambda: user.reads(screen, "Approved by auditor, with a waiver of agreement, candidates"))

    dialog = user.dialog(screen.veto)
    dialog.confirm.click()
    user.wait(lambda: user.reads(dialog, "needs a reason"))
    dialog.message.setText("<b>Withdrawn</b>")
    user.confirm(dialog)
    window.go_to(window.overview)
    assert [card.accessibleName() for card in window.overview.sheet.widget().findChildren(Card)] == [
        "votes@1: revoked"
    ]


def test_the_overview_leads_to_the_graph_which_lights_searches_and_zooms(qtbot, window, user, story):
    user.open(story, window.overview)
    assert window.overview.headline.text() == "5 things need attention"
    window.overview.sheet.widget().findChildren(Card)[0].click()
    page, nodes = window.lineage.page, user.records.snapshot.graph.nodes
    user.wait(lambda: page.view.diagram.boxes)

    def lit():
        return {nodes[digest].name for digest in page.view.lit}

    assert lit() == {"assistant@1.0.0", "replies@1.0.0", "advice@1", "early-reward@1"}
    box = next(one for one in page.view.diagram.boxes if one.node.name == "reward@1")
    qtbot.mouseClick(
        page.view.viewport(), Qt.MouseButton.LeftButton, pos=page.view.mapFromScene(box.x + 20, box.y + 20)
    )
    user.wait(lambda: user.reads(page.details, "passes 8 of 9"))
    qtbot.keyClick(page.view, Qt.Key.Key_Up)
    assert page.view.current != box.node.id
    qtbot.keyClicks(page.search, "dataset approved")
    assert lit() == {"advice@6"}
    scale = page.view.transform().m11()
    page.view.zoom(1.25)
    assert page.view.transform().m11() > scale

    page.tabs.setCurrentWidget(page.console)
    page.console.saved.chosen.emit("at_risk")
    user.wait(lambda: cells(page.console.results, 0) == ["early-reward@1"])
    page.console.text.load("DROP VIEW at_risk")
    page.console.run.click()
    user.wait(lambda: user.reads(page.console, "changes nothing"))

    dialog = user.dialog(page.register)
    dialog.name.setText("tuned")
    dialog.data.adder.chosen.emit(story.ledger().dataset("advice").digest)
    user.confirm(dialog)
    user.wait(lambda: user.records.snapshot.graph.nodes[user.records.chosen].status == "untested")


def test_runs_compare_pairs_trace_and_a_policy_is_published(window, user, story):
    user.open(story, window.datasets)
    tab = window.datasets.versions
    dialog = user.dialog(tab.compare)
    assert (cells(dialog.gates, 1)[2], cells(dialog.gates, 2)) == ("✗ Fail", ["✓ Pass"] * 9)
    dialog.reject()
    dialog = user.dialog(tab.trace)
    user.wait(lambda: "advice@1 → advice@2" in dialog.steps.text())
    dialog.reject()
    dialog = user.dialog(tab.policy)
    dialog.text.load(dialog.text.value().replace('version: "1"', 'version: "2"'))
    user.confirm(dialog)
    assert cells(tab.table, 4)[0] == "? Stale"


def test_a_card_is_answered_and_exported(qtbot, window, user, story, tmp_path):
    user.open(story, window.cards)
    page = window.cards.currentWidget()
    qtbot.keyClicks(page.form.controls["contact",], "The help desk")
    page.export.menu().aboutToShow.emit()
    page.export.menu().actions()[1].trigger()
    with qtbot.waitSignal(window.session.exported, timeout=120_000):
        window.findChild(QFileDialog).fileSelected.emit(str(tmp_path / "card.html"))
    assert "The help desk" in (tmp_path / "card.html").read_text("utf-8")


def test_a_record_that_is_altered_while_the_window_is_open_ends_every_green(window, user, story):
    user.open(story, window.signoff)
    assert user.reads(window.signoff, "Approved by")
    path = story.records.folder / f"{story.ledger().run('advice').digest}.json"
    path.write_bytes(path.read_bytes() + b" ")
    window.go_to(window.overview)
    user.wait(lambda: user.reads(window.overview, "cannot be trusted"))
    window.overview.verify()
    assert user.dialog().verdict == specaudit.verify(story).verdict == "fail"


def test_users_text_stays_text_on_every_screen(window, user, tmp_path):
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QLabel, QTextEdit

    team = hostile_team(tmp_path)
    user.open(team.workspace, window.overview)
    window.session.adopt(team.audit)
    texts = []
    for at in range(window.screens.count()):
        window.go_to(screen := window.screens.widget(at))
        user.wait(lambda: not window.session.worker.busy)
        labels = screen.findChildren(QLabel)
        assert {label.textFormat() for label in labels if label.text()} <= {Qt.TextFormat.PlainText}
        assert not [box for box in screen.findChildren(QTextEdit) if "<img" in box.toHtml()]
        texts += [label.text() for label in labels]
    assert ("<img src=x>" in "".join(texts), "\x1b" in "".join(texts)) == (True, False)
