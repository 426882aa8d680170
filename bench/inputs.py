"""One votes table, made into the other formats and into shapes that are hard in other ways."""

import string
from pathlib import Path

import duckdb

TEMPLATE = " ".join(f"Rule {number}: answer part {number} with care, and cite it." for number in range(40))
CHINESE = "".join(chr(0x4E00 + 7 * number) for number in range(52))


def _messages(*turns: tuple[str, str]) -> str:
    return "[" + ", ".join(f"{{role: '{role}', content: {text}}}" for role, text in turns) + "]"


def _chosen(side: str) -> str:
    reply = f"CASE WHEN winner = '{side}' THEN response_a ELSE response_b END"
    return _messages(("user", "prompt"), ("assistant", reply))


_DIALOGUE = _messages(
    *(
        turn
        for part in range(5)
        for turn in (("user", f"response_a[{60 * part + 1}:] || prompt"), ("assistant", "response_b[:300]"))
    ),
    ("user", "prompt"),
)
_IN_CHINESE = ", ".join(
    f"translate({name}[:length({name}) // 3], '{string.ascii_letters} ', '{CHINESE}') AS {name}"
    for name in ("prompt", "response_a", "response_b")
)
FORMATS = {
    "Parquet": ("votes.parquet", "FROM votes"),
    "CSV": ("votes.csv", "FROM votes"),
    "chosen/rejected message lists": (
        "messages.jsonl",
        f"SELECT split, domain, {_chosen('a')} AS chosen, {_chosen('b')} AS rejected FROM votes "
        "WHERE winner IN ('a', 'b')",
    ),
}
SHAPES = {
    "as they are": ("plain.jsonl", "FROM some_votes"),
    "in Chinese characters": ("chinese.jsonl", f"SELECT * REPLACE ({_IN_CHINESE}) FROM some_votes"),
    "with 11 turns": ("turns.jsonl", f"SELECT * REPLACE ({_DIALOGUE} AS prompt) FROM some_votes"),
    "in a 360-word template": (
        "template.jsonl",
        f"SELECT * REPLACE ('{TEMPLATE} ' || prompt AS prompt) FROM some_votes",
    ),
    "all nearly one prompt": (
        "cluster.jsonl",
        f"SELECT * REPLACE ('{TEMPLATE[:400]} Case ' || id AS prompt) FROM some_votes",
    ),
}
SHAPE_SIZE = 100_000


def derive(votes: Path, folder: Path, wanted: dict[str, tuple[str, str]]) -> dict[str, Path]:
    """Files that are already in the folder are used again."""
    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        database.read_json(str(votes)).create_view("votes")
        database.sql(f"FROM votes WHERE id[2:]::INT < {SHAPE_SIZE}").create_view("some_votes")
        for name, query in wanted.values():
            if not (folder / name).exists():
                database.execute(f"COPY ({query}) TO $path", {"path": str(folder / name)})
    return {title: folder / name for title, (name, _) in wanted.items()}
