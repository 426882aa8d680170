import json

import pytest

pytest.importorskip("PySide6.QtWidgets", exc_type=ImportError)

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QComboBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSlider,
)

import specaudit
from specaudit_ui.editor.dialogs import NewDialog, PublishDialog
from specaudit_ui.widgets import Card
from specaudit_ui.window import MainWindow

pytestmark = [
    pytest.mark.qt_log_level_fail("WARNING"),
    pytest.mark.qt_log_ignore("This plugin does not support", "XDG_RUNTIME_DIR"),
]
LEFT, CONTROL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier
Drop = QAbstractItemView.DropIndicatorPosition


class Author:
    """Works an editor through its widgets."""

    def __init__(self, qtbot, window, file):
        window.open_paths([str(file.path)])
        self.qtbot, self.page = qtbot, window.screens.currentWidget().editor
        self.settle()

    @property
    def draft(self):
        return self.page.state.draft

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def settle(self):
        state = self.page.state
        self.wait(lambda: not state.is_pending and state.review and state.review.edition.draft is state.draft)

    def click(self, control):
        self.qtbot.mouseClick(control, LEFT)

    def choose(self, place):
        outline = self.page.forms.outline
        item = outline.rows[self.draft.locate(place)]
        outline.scrollToItem(item)
        self.qtbot.mouseClick(outline.viewport(), LEFT, pos=outline.visualItemRect(item).center())

    def control(self, place):
        return self.page.forms.form.controls[self.draft.locate(place)]

    def type(self, control, text):
        control.setFocus()
        self.qtbot.keyClick(control, Qt.Key.Key_End, CONTROL)
        self.qtbot.keyClick(control, Qt.Key.Key_End)
        self.qtbot.keyClicks(control, text)

    def pick(self, control, value):
        control.setCurrentIndex(control.findData(value))
        control.activated.emit(control.currentIndex())

    def publish(self, message):
        self.click(self.page.publish)
        self.wait(lambda: [one for one in self.page.findChildren(PublishDialog) if one.isVisible()])
        dialog = self.page.findChildren(PublishDialog)[-1]
        offered = dialog.version.text(), dialog.diff.summary.text()
        dialog.author.setText("Policy team")
        self.qtbot.keyClicks(dialog.message, message)
        with self.qtbot.waitSignal(dialog.published, timeout=60_000):
            self.qtbot.keyClick(dialog.message, Qt.Key.Key_Return)
        self.wait(lambda: self.page.state.review.standing.startswith("Same"))
        return offered


def cells(table, column):
    return [table.model().index(row, column).data() for row in range(table.model().rowCount())]


def test_edit_undo_publish_diff_and_restore(qtbot, window, workspace, support):
    spec, original = support[0], support[0].draft.text
    author = Author(qtbot, window, spec)
    page, text = author.page, spec.draft.get("be_brief.text")
    author.choose("be_brief")
    author.type(author.control("be_brief.text"), " <b>Always</b>")
    qtbot.keyClick(author.control("be_brief.text"), Qt.Key.Key_Z, CONTROL)
    assert (author.draft.text, author.control("be_brief.text").toPlainText()) == (original, text)
    assert author.publish("First")[0] == "1.0.0"

    author.type(author.control("be_brief.text"), " <b>Always</b>")
    author.pick(author.control("be_brief.authority"), "user")
    for control, level in ((page.undo, "guideline"), (page.redo, "user")):
        author.click(control)
        assert author.control("be_brief.authority").value() == level
    assert author.publish("Second") == ("2.0.0", "Clauses: 1 reworded and 1 raised")
    assert [one.message for one in workspace.history("spec")] == ["Second", "First"]
    assert spec.path.read_text("utf-8") == author.draft.text

    page.tabs.setCurrentWidget(page.history)
    diff = page.history.diff
    author.wait(lambda: cells(diff.changes, 0) == ["Raised", "Reworded"])
    assert [
        f"{text} <b>Always</b>" in box.text.toPlainText() for box in (diff.texts.old, diff.texts.new)
    ] == [False, True]
    page.history.versions.selectRow(2)
    author.click(page.history.restore)
    assert author.draft.get("be_brief.text") == text


def test_yaml_and_forms_keep_in_step_and_problems_lead_to_their_place(qtbot, window, support):
    spec = support[0]
    spec.path.write_bytes(spec.draft.set("title", "No\u00a0break").text.replace("\n", "\r\n").encode())
    before, author = spec.path.read_bytes(), Author(qtbot, window, spec)
    page = author.page
    page.tabs.setCurrentWidget(page.yaml)
    author.type(page.yaml.text, "  - {id: extra, title: Extra, kind: goal, authority: nobody}")
    author.settle()
    page.tabs.setCurrentWidget(page.forms)
    qtbot.mouseClick(
        page.problems.viewport(),
        LEFT,
        pos=page.problems.visualRect(page.problems.model().index(0, 2)).center(),
    )
    assert page.forms.focusWidget() is author.control("extra.authority")
    assert any("no level nobody" in label.text() for label in page.forms.form.findChildren(QLabel))
    author.pick(author.control("extra.authority"), "user")
    author.click(page.save)
    assert spec.path.read_bytes() == before + b"  - {id: extra, title: Extra, kind: goal, authority: user}"

    page.tabs.setCurrentWidget(page.yaml)
    author.type(page.yaml.text, " [")
    author.settle()
    page.tabs.setCurrentWidget(page.forms)
    assert (page.forms.form, page.tally.text()) == (None, "✗ 1 error")
    author.click(page.undo)
    assert page.forms.form is not None


def test_search_drag_add_and_remove(qtbot, window, support):
    author = Author(qtbot, window, support[0])
    tab, at = author.page.forms, lambda place: author.draft.locate(place)
    qtbot.keyClicks(tab.search, "KETTLE")
    assert [
        entry.title for path, entry in tab.outline.entries.items() if not tab.outline.rows[path].isHidden()
    ][-1] == "A ticket tells the assistant what to do"
    tab.search.clear()
    tab.outline.drop(at("authority.levels.root"), at("authority.levels.developer"), Drop.BelowItem)
    author.wait(lambda: author.draft.model.authority.ids[:4] == ["system", "developer", "root", "user"])
    tab.outline.drop(at("be_brief"), at("service"), Drop.OnItem)
    author.wait(lambda: tab.path == ("clauses", 1, "clauses", 3))
    author.click(tab.up)
    tab.add.menu().aboutToShow.emit()
    tab.add.menu().actions()[0].trigger()
    qtbot.keyClicks(tab.focusWidget(), "Offer a callback\r")
    assert [one["id"] for one in author.draft.get("service.clauses")][2:] == [
        "be_brief",
        "offer_a_callback",
        "give_a_next_step",
    ]
    author.click(tab.remove)
    assert "offer_a_callback" not in author.draft.text


def test_a_slider_shows_its_consequences_at_once_and_a_failing_example_blocks_publishing(
    qtbot, window, workspace, support, tmp_path
):
    for file in support:
        specaudit.publish(file, author="Policy team", message="First")
    example = support[1].draft.get("fix_or_promise")
    (tmp_path / "s.jsonl").write_text(
        json.dumps({f"scores_{side}": example[side]["scores"] for side in "ab"})
    )
    author = Author(qtbot, window, support[1])
    page, tab = author.page, author.page.trying
    page.tabs.setCurrentWidget(tab)
    tab.open_scores(str(tmp_path / "s.jsonl"))
    author.wait(lambda: tab.headline.text() == "No outcome changes in 1 pair")
    qtbot.keyClick(tab.weights["next_step"].slider, Qt.Key.Key_End)
    assert (cells(tab.pairs, 3), cells(tab.examples, 0)[3]) == (["B wins"], "✗ Fail")
    author.settle()
    assert author.draft.get("next_step.weight") == 10
    author.click(page.publish)
    author.wait(page.notice.isVisible)
    assert (page.findChildren(PublishDialog), len(workspace.history("rubric"))) == ([], 1)
    author.click(page.undo)
    author.settle()
    assert (tab.weights["next_step"].box.text(), cells(tab.pairs, 3)) == ("2", [])


def test_unsaved_work_survives_without_the_window_closing(qtbot, window, settings, support):
    spec = support[0]
    author = Author(qtbot, window, spec)
    author.type(author.page.forms.form.controls["title",], " desk")
    author.settle()
    again = MainWindow(settings)
    qtbot.addWidget(again)
    again.show()
    recovered = Author(qtbot, again, spec)
    assert (recovered.draft.model.title, recovered.page.notice.isVisible()) == ("Customer support desk", True)
    assert spec.path.read_text("utf-8") == spec.draft.text


def test_a_file_changed_on_disk_is_reloaded_or_asked_about(qtbot, window, support):
    spec = support[0]
    author = Author(qtbot, window, spec)

    def change_on_disk(title):
        spec.draft = spec.draft.set("title", title)
        spec.save()

    change_on_disk("Theirs")
    author.wait(lambda: author.draft.model.title == "Theirs")
    author.type(author.control("title"), " and mine")
    change_on_disk("Theirs again")
    author.click(author.page.save)
    assert (author.page.conflict.isVisible(), specaudit.load(spec.path).model.title) == (True, "Theirs again")
    author.click(author.page.conflict.mine)
    assert (author.page.conflict.isVisible(), specaudit.load(spec.path).model.title) == (
        False,
        "Theirs and mine",
    )
    author.click(author.page.undo)
    assert author.draft.model.title == "Theirs again"


def test_who_prevails_follows_the_draft(qtbot, window, support):
    author = Author(qtbot, window, support[0])
    author.choose("authority.levels.user")
    author.click(author.page.forms.up)
    author.settle()
    author.page.tabs.setCurrentWidget(author.page.trying)
    assert author.page.trying.headline.text() == "The user message prevails."


@pytest.mark.parametrize("kind", [0, 1], ids=["spec", "rubric"])
def test_every_form_opens_with_named_controls_and_changes_nothing(qtbot, window, support, kind):
    author = Author(qtbot, window, support[kind])
    for path in list(author.page.forms.outline.entries):
        author.page.forms.go_to(path)
        QApplication.processEvents()
        for sort in (QLineEdit, QPlainTextEdit, QComboBox, QSlider):
            assert all(
                one.accessibleName() or one.parent().accessibleName()
                for one in author.page.forms.form.findChildren(sort)
            )
    assert not author.page.state.is_modified


def test_from_an_empty_window_to_a_new_spec(qtbot, window, tmp_path, monkeypatch):
    def press(words):
        qtbot.waitUntil(
            lambda: any(
                one.text() == words and one.isVisible() for one in window.specs.findChildren(QPushButton)
            ),
            timeout=60_000,
        )
        next(
            one for one in window.specs.findChildren(QPushButton) if one.text() == words and one.isVisible()
        ).click()

    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "new"))
    window.go_to(window.specs)
    press("Create a workspace…")
    press("New spec…")
    qtbot.keyClicks(window.specs.findChild(NewDialog).title, "House rules")
    press("Create")
    assert specaudit.load(tmp_path / "new/specs/house_rules.yaml").model.title == "House rules"
    press("←")
    qtbot.waitUntil(
        lambda: (
            [card.accessibleName() for card in window.specs.listing.findChildren(Card)]
            == ["Edit House rules"]
        ),
        timeout=60_000,
    )


def test_a_rubric_that_was_never_published_is_replayed_against_how_it_was_opened(qtbot, window, support):
    author = Author(qtbot, window, support[1])
    author.page.tabs.setCurrentWidget(author.page.trying)
    qtbot.keyClick(author.page.trying.weights["next_step"].slider, Qt.Key.Key_End)
    author.settle()
    trial = author.page.state.review.trial
    assert [rubric.weights()["next_step"] for rubric in (trial.before, trial.after)] == [2, 10]


def test_typing_in_a_list_of_clauses_adds_none_and_unscored_checks_pass_at_once(qtbot, window, support):
    from PySide6.QtWidgets import QPushButton

    from specaudit_ui.editor.controls import Names

    rubric = support[1]
    rubric.draft = rubric.draft.remove(("examples", 0, "a", "scores"))
    rubric.save()
    window.open_paths([str(rubric.path)])
    page = window.rubrics.editor
    page.forms.go_to(("stages", 1, "criteria", 0))
    adder = page.forms.findChildren(Names)[-1].adder
    qtbot.keyClicks(adder, "b")
    adder.hidePopup()
    assert not page.state.is_modified
    page.forms.go_to(("examples", 0))
    next(one for one in page.forms.findChildren(QPushButton) if one.text().startswith("Pass every")).click()
    model = page.state.draft.model
    assert model.examples[0].a.scores == dict.fromkeys((one.id for one in model.checks()), "pass")
