"""Times a command, a call or the window, and prints a row of a Markdown table."""

import os
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence

RUNS = 5


def command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "specaudit", *map(str, arguments)]


def program(text: str, *arguments: object) -> list[str]:
    return [sys.executable, "-c", f"import sys, specaudit\n{text}", *map(str, arguments)]


def heading(title: str) -> None:
    print(f"\n## {title}\n\n| Work | Seconds | Peak memory, MB |\n|---|---:|---:|", flush=True)


def row(name: str, seconds: float, memory: float = 0) -> None:
    places = 1 if seconds >= 10 else 2 if seconds >= 0.2 else 3
    print(f"| {name} | {seconds:.{places}f} | {f'{memory:,.0f}' if memory else ''} |", flush=True)


def _run(line: Sequence[str]) -> tuple[float, float]:
    start = time.perf_counter()
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1, 3) or "Traceback" in errors:
        sys.exit(f"{shlex.join(line)} failed:\n{errors}")
    return time.perf_counter() - start, usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))


def processes(lines: Mapping[str, Sequence[str]], runs: int, *, memory: bool = True) -> None:
    """From start to exit. They take turns, so that a busy moment slows them all alike.

    A child's peak memory is never below its parent's, so a large parent leaves it out.
    """
    rounds = [[_run(line) for line in lines.values()] for _ in range(runs)]
    for name, found in zip(lines, zip(*rounds, strict=True), strict=True):
        seconds, peak = map(statistics.median, zip(*found, strict=True))
        row(name, seconds, peak * memory)


def call(name: str, work: Callable[[], object], runs: int = RUNS) -> None:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    row(name, statistics.median(once() for _ in range(runs)))
