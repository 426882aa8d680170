"""The window on the large table: how long each action takes, and the longest that the event loop is held."""

import itertools
import os
import threading
import time

from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from audits import STRICTER
from specaudit.work import settle_in
from specaudit_ui.widgets import Card
from specaudit_ui.window import MainWindow
from timing import heading, processes, program, row

FIRST = """
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from specaudit_ui.window import MainWindow
application, settings = QApplication([]), QSettings(sys.argv[1], QSettings.Format.IniFormat)
(window := MainWindow(settings)).show()
application.processEvents()
"""


def opened(scratch):
    settle_in()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    window = MainWindow(QSettings(str(scratch / "settings.ini"), QSettings.Format.IniFormat))
    window.show()
    application.processEvents()
    return window


def watch(action, is_done):
    """The seconds until it is done and drawn, and the longest stall meanwhile."""
    ticks, timer, loop = [time.perf_counter()], QTimer(interval=2), QEventLoop()

    def tick():
        if is_done():
            QApplication.processEvents()
            loop.quit()
        ticks.append(time.perf_counter())

    timer.timeout.connect(tick)
    QTimer.singleShot(0, lambda: (action(), timer.start()))
    loop.exec()
    timer.stop()
    return ticks[-1] - ticks[0], max(later - earlier for earlier, later in itertools.pairwise(ticks))


def main(options, scratch):
    heading("The window")
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    processes({"The first window": program(FIRST, scratch / "settings.ini")}, options.runs)
    window, stalls = opened(scratch), {}
    session, browse = window.session, window.datasets.browse

    def step(name, action):
        seconds, stalls[name] = watch(
            action,
            lambda: (
                not (
                    session.worker.busy
                    or browse.worker.busy
                    or window.gates.results.charts.filling.isActive()
                )
            ),
        )
        row(name, seconds)

    def choose(choice, at):
        choice.setCurrentIndex(at)
        choice.activated.emit(at)

    def search():
        browse.text.setText("photosynthesis")
        browse.filter()

    (policy := scratch / "policy.yaml").write_text(STRICTER)
    step("An audit", lambda: session.open([str(options.votes)]))
    step("Another policy", lambda: session.use_policy(str(policy)))
    step("The rows of a finding", window.gates.results.findings.findChild(Card).click)
    window.go_to(window.datasets)
    step("Browsing", lambda: window.datasets.tabs.setCurrentWidget(browse))
    step("The last page", browse.table.scrollToBottom)
    for choice in (browse.slice, browse.judge, browse.finding):
        step(f"A filter by {choice.accessibleName().lower()}", lambda choice=choice: choose(choice, 1))
        step("Clearing it", lambda choice=choice: choose(choice, 0))
    step("A search of all the text", search)
    row(f"The longest stall ({max(stalls, key=stalls.get).lower()})", max(stalls.values()))

    waits, threads = [], threading.active_count()
    for share in (0.2, 0.5, 0.65, 0.8):
        reached = []
        link = session.worker.progressed.connect(lambda _, done, reached=reached: reached.append(done))
        watch(
            lambda: session.open([str(options.votes)]),
            lambda reached=reached, share=share: reached[-1] > share,
        )
        session.worker.disconnect(link)
        waits.append(watch(session.worker.cancel, lambda: threading.active_count() <= threads)[0])
    row("Cancelling, until the work has stopped: the worst of four moments", max(waits))
    window.close()
