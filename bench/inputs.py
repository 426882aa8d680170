"""One votes table, made into the other formats and into shapes that are hard in other ways."""

import string
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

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


def _write(votes: Path, path: Path, query: str) -> None:
    import duckdb

    duckdb.execute("SET enable_progress_bar = false")
    duckdb.read_json(str(votes)).create_view("votes")
    duckdb.sql(f"FROM votes WHERE id[2:]::INT < {SHAPE_SIZE}").create_view("some_votes")
    duckdb.execute(f"COPY ({query}) TO $path", {"path": str(path)})


def derived(votes: Path, folder: Path, name: str, query: str) -> Path:
    """It is made in another process, whose memory is then not counted as a command's."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(_write, votes, folder / name, query).result()
    return folder / name
