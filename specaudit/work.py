"""Long work: how it reports progress, and how it is spread over the cores."""

import atexit
import ctypes
import gc
import os
import platform
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import Generic, TypeVar

from specaudit.errors import Cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")

Progress = Callable[[str, float], None]
"""Called with the current step and the share of the work done. It may raise `Cancelled`."""

# Each thread holds a block of text, and one thread feeds them all: more would add memory, not speed.
MAX_THREADS = 8
_MANY_ROWS = 2_000_000
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_task = threading.local()


def silent(step: str, done: float) -> None:
    """The progress callback of a caller who does not want any."""


def stage(progress: Progress, start: float, stop: float) -> Progress:
    """A callback whose 0 to 1 covers only `start` to `stop` of the whole."""
    return lambda step, done: progress(step, start + (stop - start) * done)


@contextmanager
def keeping_objects() -> Iterator[None]:
    """For work that makes many objects which all stay, so that searching them for garbage is wasted."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def settle_in() -> None:
    """For a process of our own, before the numerical libraries load."""
    # The matrices are small, and idle BLAS threads would spin on the cores that read the data.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Under a limit on memory, what an allocator only reserves counts too: a gigabyte for Arrow's.
    os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "64MiB")
    if platform.libc_ver()[0] == "glibc":
        # Blocks of text are used again from the heap. Longer columns are mapped, and so leave no holes in it.
        wanted = {
            _M_ARENA_MAX: max(thread_count() // 2, 1),
            _M_MMAP_THRESHOLD: 18 << 20,
            _M_TRIM_THRESHOLD: 128 << 20,
        }
        for setting, value in wanted.items():
            ctypes.CDLL(None).mallopt(setting, value)
    # Loading the libraries makes a million objects that all stay: searching them for garbage is wasted.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_THREADS)


def stop_if_cancelled() -> None:
    """For a step of a task that has no progress to report."""
    if (stop := getattr(_task, "stop", None)) and stop.is_set():
        raise Cancelled


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Results in the order of the items, reading only a few items ahead so that memory stays flat."""
    threads = thread_count()
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            stop_if_cancelled()
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            stop_if_cancelled()
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def within_memory(function: Callable[[Item], Result], items: Iterable[Item], rows: int) -> Iterator[Result]:
    """For steps that each hold whole columns: in parallel, unless those are very long."""
    return in_parallel(function, items) if rows < _MANY_ROWS else map(function, items)


@dataclass(frozen=True)
class Task(Generic[Result]):
    name: str
    step: str
    cost: int
    work: Callable[[Callable[[float], None]], Result]
    """It is given a function to call with the share of itself that is done."""
    after: str = ""


def side_by_side(tasks: Sequence[Task[Result]], progress: Progress) -> dict[str, Result]:
    """Two at a time, so that one's serial parts overlap the other's. Progress is reported on this thread."""
    events: SimpleQueue[tuple[Task[Result], float, bool]] = SimpleQueue()
    stop, futures = threading.Event(), dict[str, Future[Result]]()

    def run(task: Task[Result]) -> Result:
        def tick(done: float) -> None:
            stop_if_cancelled()
            events.put((task, done, False))

        _task.stop = stop
        if task.after in futures:
            futures[task.after].result()
        tick(0)
        return task.work(tick)

    shares, left, cost = dict[str, float](), len(tasks), sum(task.cost for task in tasks)
    with ThreadPoolExecutor(min(thread_count(), 2)) as pool:
        try:
            for task in sorted(tasks, key=lambda task: (bool(task.after), -task.cost)):
                futures[task.name] = pool.submit(run, task)
                futures[task.name].add_done_callback(
                    partial(lambda task, _: events.put((task, 1, True)), task)
                )
            while left:
                task, done, ended = events.get()
                if ended:
                    left -= 1
                    futures[task.name].result()
                shares[task.name] = max(shares.get(task.name, 0), task.cost * done)
                progress(task.step, min(sum(shares.values()) / cost, 1))
        finally:
            stop.set()
    return {task.name: futures[task.name].result() for task in tasks}
