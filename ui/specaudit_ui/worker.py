"""Runs one job at a time off the window's thread, with progress and cancelling."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QObject, Signal

from specaudit import Cancelled
from specaudit.errors import OUT_OF_MEMORY
from specaudit.work import Progress


@dataclass
class _Job:
    done: Callable[[Any], None]
    cancelled: threading.Event = field(default_factory=threading.Event)


class Worker(QObject):
    """Every public signal, and every `done` callback, arrives on the window's thread."""

    busy_changed = Signal(bool)
    progressed = Signal(str, float)
    failed = Signal(object)
    _stepped = Signal(object, str, float)
    _ended = Signal(object, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._job: _Job | None = None
        self._threads: list[threading.Thread] = []
        self._stepped.connect(self._on_step)
        self._ended.connect(self._on_end)

    @property
    def busy(self) -> bool:
        return self._job is not None

    def start(self, step: str, work: Callable[[Progress], Any], done: Callable[[Any], None]) -> None:
        """Start `work`, in place of any job that is running."""
        self.cancel()
        job = self._job = _Job(done)
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        self._threads.append(threading.Thread(target=self._run, args=(job, work)))
        self.busy_changed.emit(True)
        self.progressed.emit(step, 0.0)
        self._threads[-1].start()

    def cancel(self) -> None:
        """Takes effect at once for the window. The job itself stops at its next report of progress."""
        if self._job is not None:
            self._job.cancelled.set()
            self._job = None
            self.busy_changed.emit(False)

    def shut_down(self) -> None:
        self.cancel()
        for thread in self._threads:
            thread.join()

    def _run(self, job: _Job, work: Callable[[Progress], Any]) -> None:
        def progress(step: str, done: float) -> None:
            if job.cancelled.is_set():
                raise Cancelled
            send("_stepped", step, done)

        def send(signal: str, *values: object) -> None:
            try:
                getattr(self, signal).emit(job, *values)
            except RuntimeError:  # the dialog that owned this worker has closed
                raise Cancelled from None

        with suppress(Cancelled):
            try:
                result = work(progress)
            except Cancelled:
                raise
            except MemoryError:
                send("_ended", None, OUT_OF_MEMORY)
            except Exception as error:
                logging.getLogger("specaudit").debug("A job failed", exc_info=True)
                send("_ended", None, error)
            else:
                send("_ended", result, None)

    def _on_step(self, job: _Job, step: str, done: float) -> None:
        if job is self._job:
            self.progressed.emit(step, done)

    def _on_end(self, job: _Job, result: object, error: Exception | None) -> None:
        if job is not self._job:
            return
        self._job = None
        self.busy_changed.emit(False)
        if error is None:
            job.done(result)
        else:
            self.failed.emit(error)
