"""Our own parsers, given scrambled input: each reads it or refuses it, and none raises anything else."""

import gzip
import json
import random
import re
from contextlib import suppress
from importlib.resources import files

import pyarrow as pa
import pytest
from hypothesis import given, settings, strategies as st

import specaudit
from reading import read, rejections
from simulate import clean_votes, write_jsonl
from specaudit.formats.containers import zstd
from specaudit.judging.verdicts import PAIRWISE, read_verdict
from specaudit.spec.behavior.markdown import read_markdown, write_markdown
from specaudit.spec.behavior.model import Spec
from specaudit.text.turns import Role, Turns


def soup(*pieces, most=14):
    return st.lists(
        st.sampled_from(pieces) | st.text(st.characters(codec="utf-8"), max_size=2), max_size=most
    ).map("".join)


@given(st.lists(soup("\n\nHuman:", "\n\nAssistant:", "Human:", " ", "\n", "é"), min_size=1, max_size=3))
def test_a_transcript_is_split_as_a_regular_expression_would(bodies):
    turns = Turns.of_transcripts(pa.array([f"\n\nHuman:{body}" for body in bodies])).to_arrow().to_pylist()
    for body, found in zip(bodies, turns, strict=True):
        pieces = ["Human", *re.split(r"\n\n(Human|Assistant):", body)]
        assert found == [
            {"role": Role.USER if speaker == "Human" else Role.ASSISTANT, "content": text.removeprefix(" ")}
            for speaker, text in zip(pieces[::2], pieces[1::2], strict=True)
        ]


@given(
    soup("[[", "]]", "[[A]]", "[[B]]", "[", "A", "*", " ", "\n", "<think>", "</think>"),
    st.sampled_from("ABC"),
)
def test_the_last_verdict_outside_thought_counts_and_none_is_made_up(before, label):
    thinking = "<think>" in before.rpartition("</think>")[2]
    assert read_verdict(f"{before}\n[[{label}]]", PAIRWISE) == (None if thinking else label)
    assert (found := read_verdict(before, PAIRWISE)) is None or re.search(rf"(?i)\[\[[ *]*{found}", before)


MARKDOWN = soup(
    *(
        "\n# One",
        "\n## Two {#two authority=user}",
        "\n### {#two}",
        "\n#### ",
        " {#",
        "authority=",
        "}",
        "\n",
        "\n\n",
    ),
    *(
        "\n```",
        "\n~~~xml\n",
        "\n~~~\n",
        "**Example**: ",
        "<user>\n",
        "\n</user>",
        "<comparison>",
        "</comparison>",
    ),
    *("<assistant> <!-- GOOD -->\n", "\n</assistant>", "[?](#two)", ": ", "- ", "\r\n", "\x00", "words"),
    most=30,
)


@settings(max_examples=200)
@given(MARKDOWN)
def test_any_markdown_is_refused_or_becomes_a_draft_that_can_be_checked(tmp_path_factory, text):
    source = tmp_path_factory.getbasetemp() / "fuzzed.md"
    source.write_bytes(f"# Title\n{text}".encode())
    with suppress(specaudit.SpecauditError):
        edition = specaudit.import_spec(source, source.with_suffix(".yaml"), overwrite=True).edition
        assert all(problem.fix for problem in edition.problems())
        again = Spec.model_validate(read_markdown(write_markdown(edition.model), "again.md", "fuzzed"))
        assert list(again.by_id()) == list(edition.model.by_id())


ANSWER = soup(
    *(
        "\\boxed{",
        "}",
        "{",
        "\\frac",
        "\\sqrt",
        "^",
        "(",
        ")",
        "1",
        "0",
        "9999",
        ".",
        ",",
        "/",
        "-",
        "e",
        "x",
        "!",
    ),
    *("\\text{", " km", "%", "$", "=", " or ", "\\pi", "The answer is ", "#### ", "\\", "²", "٣", "\n"),
)


@settings(max_examples=300)
@given(ANSWER, ANSWER)
def test_no_scrambled_answer_crashes_the_verifier_or_equals_a_number_that_it_lacks(before, inside):
    verifier = specaudit.load_reward("math")
    for reply in (before + inside, f"{before}\\boxed{{{inside}}}"):
        score = verifier.score(reply, gold="86753.091")
        assert (score.value, score.outcome != "crash") == (0, True)


RECIPES = sorted((files("specaudit_specs") / "recipes").iterdir(), key=str)
VALUES = [
    "",
    "[]",
    "{}",
    "prompt",
    "a[].b",
    "[a, 1]",
    "responses[].text",
    "x | y",
    "[]]",
    "-1",
    "{a: b}",
    "'{'",
]
JSON = st.recursive(
    st.sampled_from([None, True, 0, 1, -1, 2.5, "", "a", "tie", "text"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["role", "content", "text", "score", "rank", "value"]), inner, max_size=3
        )
    ),
    max_leaves=6,
)


@settings(max_examples=250)
@given(st.sampled_from(RECIPES), st.data())
def test_a_damaged_recipe_on_scrambled_rows_accounts_for_every_row_or_is_refused(
    tmp_path_factory, recipe, data
):
    lines = [line for line in recipe.read_text("utf-8").splitlines() if not line.startswith(("#", "recipe:"))]
    names = sorted(
        {name for line in lines for name in re.findall(r"[a-z_][a-z_0-9]*", line.partition(":")[2])}
    )
    for at in data.draw(st.lists(st.integers(0, len(lines) - 1), max_size=1)):
        lines[at] = f"{lines[at].partition(':')[0]}: {data.draw(st.sampled_from(VALUES))}"
    rng, values = random.Random(data.draw(st.integers())), data.draw(st.lists(JSON, min_size=3, max_size=6))
    rows = [{name: rng.choice(values) for name in names} for _ in range(4)]
    with suppress(specaudit.SpecauditError):
        assert read(tmp_path_factory.getbasetemp(), rows, "\n".join(lines)).summary.rows_read == len(rows)


@pytest.mark.parametrize(
    "column", ["prompt", "response_a", "winner", "metadata", "history", "aspects_a", "clauses"]
)
@pytest.mark.parametrize("opening", ["[", '{"a":'])
def test_json_that_is_nested_without_end_harms_no_other_row(tmp_path, column, opening):
    deep = opening * 200_000 + "1" + "]}"[opening != "["] * 200_000
    rows = [json.dumps(row) for row in clean_votes(3)]
    rows[1] = json.dumps(clean_votes(1, 1)[0] | {column: "DEEP"}).replace('"DEEP"', deep)
    found = read(tmp_path, "\n".join(rows).encode())
    assert (found.summary.rows_read, set(rejections(found))) == (
        3,
        {2} if column in clean_votes(1)[0] else set(),
    )


@pytest.mark.parametrize("packed", [gzip.compress, zstd.compress])
def test_a_file_that_swells_without_end_is_refused(tmp_path, packed):
    start = write_jsonl(tmp_path / "rows.jsonl", clean_votes(3)).read_bytes()
    with pytest.raises(specaudit.SpecauditError, match="over 500 times its size"):
        read(tmp_path, packed(start) + packed((b" " * 10_000 + b"\n") * 1000) * 2000)
