"""Rebuild the sample report in reports/ and the screenshots in docs/images/, from the demo's data."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import specaudit
from specaudit.workspace.demo import run_demo
from specaudit_ui.widgets import Card
from specaudit_ui.window import MainWindow
from specaudit_ui.worker import Worker

ROOT = Path(__file__).parent.parent


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        demo, _ = run_demo(f"{scratch}/demo")
        ignored = shutil.ignore_patterns("figures.json")
        shutil.copytree(demo.root / "reports", ROOT / "reports/simulated", ignore=ignored, dirs_exist_ok=True)
        application = QApplication([])
        window = MainWindow(QSettings(f"{scratch}/settings.ini", QSettings.Format.IniFormat))
        window.show()
        for name in scenes(window, demo):
            settle(window)
            window.grab().save(str(ROOT / "docs" / "images" / f"{name}.png"))
        window.close()
        application.quit()


def settle(window: MainWindow) -> None:
    for _ in range(30):
        QTest.qWait(20)
        while any(worker.busy for worker in window.findChildren(Worker)):
            time.sleep(0.02)
            QApplication.processEvents()


def scenes(window: MainWindow, demo: specaudit.Workspace) -> Iterator[str]:
    """Brings the window to each screenshot in turn, and yields its name."""

    def go(screen: str, digest: str | None = None) -> None:
        window.session.go(screen, digest)
        settle(window)

    window.open_paths([str(demo.root / "incoming/simulated-votes.jsonl")])
    yield "verdict"
    window.gates.results.findings.findChildren(Card)[0].click()
    yield "pairs"
    window.open_paths([str(demo.root)])
    go("lineage", demo.ledger().model("reward").digest)
    yield "lineage"
    go("signoff", demo.ledger().dataset("advice").digest)
    window.signoff.review.click()
    yield "review"
    go("collect")
    window.collect.adjudicate.click()
    yield "contested"
    window.open_paths([str(demo.root / "specs/assistant.yaml")])
    editor = window.specs.editor
    editor.forms.go_to(next(at for at, one in editor.state.draft.model.walk() if one.id == "be_concise"))
    yield "clause"
    window.open_paths([str(demo.root / "rubrics/replies.yaml")])
    editor = window.rubrics.editor
    editor.tabs.setCurrentWidget(editor.trying)
    settle(window)
    editor.trying.weights["calibration"].slider.setValue(30)
    yield "what-if"
    plan = demo.root / "rounds" / "pilot.yaml"
    plan.write_text(plan.read_text().replace("round: pilot", "round: second"))
    desk = specaudit.plan_round(demo, plan, author="demo", simulated=True).open().desk(f"annotator-{1:012}")
    desk.consent()
    go("collect")
    window.collect.show_desk(desk)
    yield "label"


if __name__ == "__main__":
    main()
