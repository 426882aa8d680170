"""A document as Markdown."""

import re
from collections.abc import Callable, Iterable, Iterator

from specaudit.documents.blocks import (
    Badge,
    Banner,
    Bars,
    Block,
    Figure,
    Heading,
    Message,
    Prose,
    Report,
    Table,
    Text,
    Tiles,
)
from specaudit.documents.charts import Chart
from specaudit.spec.wording import WORDS, percent, visible


def escaped(text: str) -> str:
    """Text that no Markdown reader takes for markup."""
    inline = re.sub(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<!\w)_|_(?!\w)|#(?=\s*$)", r"\\\g<0>", text)
    return re.sub(r"(?m)^[ \t]*(?:(\d+)(?=[.)]\s)|(?=[-+#=]))", r"\1\\", inline)


def render(report: Report) -> str:
    stamp = f" · **{report.stamp}**" * bool(report.stamp)
    body = render_blocks([*report.summary, *report.body], 1)
    return f"# {escaped(visible(_one_line(report.subject)))}\n\n{report.title}{stamp}\n\n{body}"


def render_blocks(blocks: Iterable[Block], depth: int, escape: Callable[[str], str] = escaped) -> str:
    """`depth` is the level of the heading that they stand under."""
    return (
        visible("\n\n".join(part for block in blocks for part in _parts(block, depth, escape) if part)) + "\n"
    )


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _parts(block: Block, depth: int, escape: Callable[[str], str]) -> Iterator[str]:
    match block:
        case Heading(text, level, _, aside):
            yield f"{'#' * min(depth + min(level, 2 + (level > 3)), 6)} {escape(_one_line(text))}"
            yield aside and f"*{escape(_one_line(aside))}*"
        case Text(text):
            yield escape(text).replace("\n", "  \n")
        case Prose(text):
            yield text
        case Message(label, text):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            yield f"**{escape(_one_line(label))}**\n\n{fence}text\n{text}\n{fence}"
        case Table(header, _, rows):
            cells = [
                [WORDS[cell.status] if isinstance(cell, Badge) else escape(_one_line(cell)) for cell in row]
                for row in rows
            ]
            if header:
                yield "\n".join(
                    f"| {' | '.join(row)} |"
                    for row in [[escape(_one_line(name)) for name in header], ["---"] * len(header), *cells]
                )
            else:
                yield "\n".join(f"- **{name}**: {' '.join(rest)}" for name, *rest in cells)
        case Banner(status, headline, detail):
            state = "" if headline.startswith(WORDS[status]) else f"{WORDS[status]}: "
            yield f"> **{state}{escape(_one_line(headline))}**\n>\n> {escape(_one_line(detail))}"
        case Tiles(tiles):
            yield " · ".join(f"**{value}** {label}" for value, label in tiles)
        case Bars(title, counts, total):
            yield from _parts(
                Table(
                    [title, "Count", "Share"],
                    [],
                    [[name, f"{size:,}", percent(size / total)] for name, size in counts],
                ),
                depth,
                escape,
            )
        case Chart(title, _, figures, lines):
            listing: list[list[str | Badge]] = [
                [one.label, *map(one.figure, figures), Badge(one.estimate.standing)] for one in lines
            ]
            yield from _parts(Table([title, *figures, "Standing"], [], listing), depth, escape)
        case Figure(diagram):
            names = {
                box.node.id: escape(f"{box.node.kind} {box.node.name.removeprefix('run ')}")
                for box in diagram.boxes
            }
            yield "\n".join(f"- {names[link.source]} → {names[link.target]}" for link in diagram.links)
        case _:
            raise TypeError(f"{type(block).__name__} has no Markdown form")
