"""Users' text in a terminal: wrapped, aligned, and never taken for markup or escape codes."""

import json
import sys
from collections.abc import Callable, Iterable

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from specaudit.documents.palette import sign, tone
from specaudit.spec.wording import WORDS, visible

Cell = Text | str
_UNBROKEN = 24
COLOURS = {"good": "green", "bad": "red", "warn": "yellow", "quiet": "dim"}


class Printer:
    def __init__(self, named: Callable[[str], str] = str) -> None:
        self.console, self._named = Console(highlight=False), named
        self.console.width = min(self.console.width, 120) if self.console.is_terminal else 110

    def text(self, words: str, style: str = "") -> Text:
        return Text(visible(self._named(words)), style, overflow="fold")

    def line(self, words: str, style: str = "") -> None:
        self.console.print(self.text(words, style), soft_wrap=True)

    def section(self, title: str, rows: Iterable[Iterable[Text | str]]) -> None:
        grid = Table.grid(padding=(0, 2))
        for row in rows:
            grid.add_row(*(self.text(cell) if isinstance(cell, str) else cell for cell in row))
        for column in grid.columns:  # a name or a number is not broken to make room for prose
            column.no_wrap = (
                all(isinstance(cell, Text) and len(cell) <= _UNBROKEN for cell in column.cells)
                and len(grid.columns) < 8
            )
        if grid.row_count:
            self.console.print(Text(f"\n{title}" if title else "", "bold"))
            for line in self.console.render_lines(Padding(grid, (0, 0, 0, 2)), pad=False):
                joined = Text.assemble(*((segment.text, segment.style or "") for segment in line))
                joined.rstrip()
                self.console.print(joined, soft_wrap=True)

    def table(self, title: str, header: Iterable[str], rows: Iterable[Iterable[Text | str]]) -> None:
        self.section(title, [[Text(name, "dim") for name in header], *rows])

    def verdict(self, verdict: str, headline: str) -> None:
        word = Text(f"{sign(verdict)} {verdict.upper()}", f"bold {COLOURS[tone(verdict)]}")
        self.console.print(word, self.text(headline, "bold"), soft_wrap=True)


def status_text(status: str) -> Text:
    return Text(f"{sign(status)} {WORDS[status]}", COLOURS[tone(status)], no_wrap=True)


def print_json(data: object) -> None:
    sys.stdout.write(json.dumps(data, indent=2, allow_nan=False, default=str) + "\n")
