import csv
import gzip
import io
import json

import duckdb
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings, strategies as st

import specaudit
from simulate import clean_votes, pairs, texts, write_jsonl
from specaudit import SpecauditError
from specaudit.formats import framing
from specaudit.formats.cells import Cells
from specaudit.formats.json_cells import json_cells, object_columns

ROWS = clean_votes(30)
ROWS[3] |= {"response_a": 'Two\nlines, a "quote"; a\ttab and # C#', "response_b": "1.10"}
ROWS[4] |= {"response_a": "", "response_b": "NULL", "prompt": "# 日本語 \\"}


def delimited(rows=ROWS, header=None, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header or rows[0], *(row.values() for row in rows)])
    return text.getvalue().encode()


def lines(rows=ROWS):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def parquet():
    content = io.BytesIO()
    pyarrow.parquet.write_table(pa.Table.from_pylist(ROWS), content, row_group_size=7)
    return content.getvalue()


def content(result):
    return [(pair.turns, texts(pair), pair.label) for pair in pairs(result)]


@pytest.fixture
def read(tmp_path):
    def run(name, data):
        (tmp_path / name).write_bytes(data)
        return specaudit.audit(tmp_path / name, gates=["integrity"])

    return run


FILES = {
    "array.json": json.dumps(ROWS).encode(),
    "indented.json": json.dumps(ROWS, indent=2).encode(),
    "lines.json": lines(),
    "array.jsonl": json.dumps(ROWS).encode(),
    "objects.jsonl": "\n".join(json.dumps(row, indent=1) for row in ROWS).encode(),
    "windows.jsonl": b"\xef\xbb\xbf" + lines().replace(b"\n", b"\r\n\r\n").rstrip(),
    "joined.jsonl": lines(ROWS[:9]) + b"\xef\xbb\xbf" + lines(ROWS[9:]),
    "zipped.jsonl.gz": gzip.compress(lines()),
    "plain.csv": delimited(),
    "zipped.csv.gz": gzip.compress(delimited()),
    "tabs.tsv": delimited(delimiter="\t", lineterminator="\n"),
    "semicolons.csv": b"\xef\xbb\xbf" + delimited(delimiter=";", quoting=csv.QUOTE_ALL),
    "titled.csv": b"Votes, first batch\r\n\r\n" + delimited() + b",,,\r\n\r\n",
    "headers.CSV": delimited(header=[" Prompt", "Response A", "responseB", "WINNER "]),
    "joined.csv": delimited(ROWS[:9]) + delimited(ROWS[9:]),
    "spaced.csv": delimited([{f" {k}": " " * (k != "prompt") + v for k, v in row.items()} for row in ROWS]),
    "table.parquet": parquet(),
}


@pytest.mark.parametrize("block", [50, 1 << 20])
@pytest.mark.parametrize("name", FILES)
def test_every_way_of_saving_reads_the_same(read, name, block, monkeypatch):
    expected = content(read("clean.jsonl", lines()))
    monkeypatch.setattr(framing, "FIRST_BLOCK_BYTES", block)
    monkeypatch.setattr(framing, "BLOCK_BYTES", 20 * block)
    result = read(name, FILES[name])
    assert content(result) == expected
    assert (result.run.dataset.rows_read, result.run.dataset.rows_rejected) == (30, 0)


@settings(max_examples=40)
@given(
    st.lists(st.tuples(*[st.text('ab,;"\n\r {}[]\\é', max_size=8)] * 2), min_size=1, max_size=6),
    st.booleans(),
)
def test_any_text_survives_with_its_line(tmp_path_factory, replies, as_csv):
    rows = [
        {"prompt": f"p{at}", "response_a": a, "response_b": b, "winner": "a"}
        for at, (a, b) in enumerate(replies)
    ]
    path = tmp_path_factory.mktemp("texts") / ("rows.csv" if as_csv else "rows.json")
    data = delimited(rows) if as_csv else json.dumps(rows, indent=1).encode()
    path.write_bytes(data)
    found = pairs(specaudit.audit(path, gates=["integrity"]))
    assert [tuple(texts(pair)) for pair in found] == replies
    starts = [data[: data.index(f"p{at}".encode())].count(b"\n") + as_csv for at in range(len(rows))]
    assert [pair.place.line for pair in found] == starts


def test_messages_in_parquet_csv_and_tables_in_memory(read, tmp_path):
    rows = [{"chosen": [{"role": "user", "content": "Q"}, {"role": "assistant", "content": "x\n"}]}]
    rows[0]["rejected"] = [rows[0]["chosen"][0], {"role": "assistant", "content": "y"}]
    expected, table = content(read("rows.jsonl", lines(rows))), pa.Table.from_pylist(rows)
    pyarrow.parquet.write_table(table, tmp_path / "rows.parquet")
    as_json = [{name: json.dumps(value) for name, value in rows[0].items()}]
    assert content(read("rows.csv", delimited(as_json))) == expected
    for data in (tmp_path / "rows.parquet", table, duckdb.connect().from_arrow(table)):
        assert content(specaudit.audit(data)) == expected


def test_a_table_has_one_digest_however_it_is_chunked():
    whole = pa.Table.from_pylist(ROWS)
    tables = whole, pa.concat_tables([whole[:11], whole[11:]]), whole[1:]
    one, chunked, shorter = (specaudit.audit(table).run.dataset.digest for table in tables)
    assert one == chunked != shorter


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"prompt": "cut', "does not end with }"),
        (b"[1, 2]", "not a JSON object"),
        (b"{'prompt': 'x'}", "single quotes"),
        (b'{"prompt": "\\ud83d alone"}', "surrogate"),
        (b'{"prompt": "caf\xe9"}', "not UTF-8"),
        (b'{"prompt": "a", "prompt": "b"}', "field prompt twice"),
        (b"[" * 100_000 + b"]" * 100_000, "not a JSON object"),
        (lines([ROWS[0] | {"winner": 1}]), "winner is “1”"),
        (lines([ROWS[0] | {"response_b": None}]), "response_b is missing"),
        (lines([{k: v for k, v in ROWS[0].items() if k != "winner"}]), "winner is missing"),
        (lines([ROWS[0] | {"shown_first": "left"}]), "shown_first is “left”"),
        (lines([ROWS[0] | {"judge_kind": "robot"}]), "judge_kind is “robot”"),
        (lines([ROWS[0] | {"prompt": [1, 2]}]), "neither text nor a list of messages"),
        (lines([ROWS[0] | {"prompt": [{"role": "customer", "content": "x"}]}]), "has a role other than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_json_row_is_set_aside_with_its_line_and_reason(read, line, reason):
    dataset = read("rows.jsonl", lines(ROWS[:5]) + b"\n" + line.strip() + b"\n" + lines(ROWS[5:])).run.dataset
    (rejection,) = dataset.files[0].rejections
    assert (dataset.rows_read, dataset.rows_rejected, dataset.comparisons, rejection.lines) == (
        31,
        1,
        30,
        [7],
    )
    assert reason in rejection.reason


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b"p,one, with a comma,two,a", "5 cells but the header has 4"),
        (b"p,one", "2 cells"),
        (b'p,"never closed,two,a', "quote is not closed"),
        (b'p,"Hi" she said,two,a', "not doubled"),
        (b"p,caf\xe9,two,a", "not UTF-8"),
        (b"\"[{'role': 'user', 'content': 'x'}]\",one,two,a", "Python's notation"),
    ],
)
def test_a_bad_csv_row_does_not_swallow_the_rows_after_it(read, line, reason):
    header, rest = delimited().split(b"\r\n", 1)
    dataset = read("rows.csv", b"\r\n".join([header, line, rest])).run.dataset
    (rejection,) = dataset.files[0].rejections
    assert (dataset.rows_read, dataset.comparisons, rejection.lines) == (31, 30, [2])
    assert reason in rejection.reason


@pytest.mark.parametrize("cut", [1, 30])
def test_a_json_array_that_is_cut_short_cannot_pass(read, cut):
    assert read("rows.json", json.dumps(clean_votes(9)).encode()[:-cut]).verdict == "incomplete"


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        (
            "a.jsonl.gz",
            b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n",
            "(?s)LFS pointer.*git lfs pull",
        ),
        ("a.jsonl", b" \n", "empty"),
        ("a.json", b"[]", "no rows"),
        ("a.csv", b"prompt,chosen,rejected\n", "no rows"),
        ("a.csv", b"text,label\nx,1\n", "a.csv:2: .*not a known layout: text and label"),
        ("a.jsonl", b'{"text": "x"}\n', "a.jsonl:1: .*not a known layout: text"),
        ("a.json", json.dumps({"data": ROWS}).encode(), "one JSON object"),
        ("a.csv", b"prompt,chosen,rejected,Chosen\n1,2,3,4", "both named chosen"),
        ("a.csv", delimited().decode().encode("utf-16"), "UTF-16"),
        ("a.csv", b"PK\x03\x04", "not a whole XLSX"),
        ("a.jsonl", b"<!DOCTYPE html>", "web page"),
        ("a.jsonl.gz", gzip.compress(lines())[:-40], "cut short"),
        ("a.parquet", parquet()[:-40], "cut short"),
        ("a.jsonl", lines(clean_votes(3, winner=0)), "a.jsonl:1: no row can be used: winner is “0”"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_names_the_cause(read, name, data, words):
    with pytest.raises(SpecauditError, match=words) as raised:
        read(name, data)
    assert name in raised.value.place
    assert raised.value.hint


def test_an_endless_row_is_refused(read):
    with pytest.raises(SpecauditError, match=r"a\.jsonl\.gz:2: .*64 MB"):
        read("a.jsonl.gz", gzip.compress(lines(ROWS[:1]) + b'{"prompt": "' + b"x" * (80 << 20), 1))


def test_a_file_in_a_folder_that_is_not_data_is_not_skipped_silently(tmp_path):
    write_jsonl(tmp_path / "good.jsonl", ROWS)
    write_jsonl(tmp_path / "other.jsonl", [{"text": "x"}])
    with pytest.raises(SpecauditError, match=r"other\.jsonl"):
        specaudit.audit(tmp_path)


@pytest.mark.parametrize("separator", ["\t", ","])
def test_two_stray_quotes_do_not_swallow_the_rows_between_them(read, separator):
    rows = clean_votes(10)
    rows[2]["response_a"], rows[5]["response_a"] = '"opens', 'closes"'
    text = "\n".join(separator.join(row) for row in [rows[0], *(row.values() for row in rows)])
    (rejection,) = read("votes.txt", text.encode()).run.dataset.files[0].rejections
    assert rejection.lines == [4]
    assert "runs on" in rejection.reason


def test_prose_with_a_comma_on_every_line_is_one_cell(read):
    rows = [{"prompt": "p", "chosen": "a, b\nc, d, e\nf, g", "rejected": "r"}]
    assert read("votes.csv", delimited(rows)).run.dataset.rows_rejected == 0


def test_nan_is_an_empty_value_unless_it_is_text(read):
    rows = clean_votes(3)
    rows[0]["response_a"], rows[1]["response_a"], rows[2]["winner"] = float("nan"), "NaN", float("nan")
    result = read("votes.jsonl", lines(rows))
    assert [(r.reason, r.lines) for r in result.run.dataset.files[0].rejections] == [
        ("response_a is missing", [1])
    ]
    assert [pair.votes[0].outcome == "Unparsed" for pair in pairs(result)] == [False, True]


@pytest.mark.parametrize(
    "names", [("dpoTrain", "dpoTest"), ("trainset", "testset"), ("a", "held-out"), ("a", "testing")]
)
def test_file_names_that_tell_splits_apart(tmp_path, names):
    for name in names:
        write_jsonl(tmp_path / f"{name}.jsonl", ROWS)
    assert specaudit.audit(tmp_path, gates=["leakage"]).verdict == "fail"


def test_a_split_column_that_contradicts_the_file_name_stops_the_audit(tmp_path):
    for name in ("train", "test"):
        write_jsonl(tmp_path / f"{name}.jsonl", clean_votes(5, split="train"))
    with pytest.raises(SpecauditError, match="name says test, but its split column says train"):
        specaudit.audit(tmp_path)


def test_a_shard_that_cannot_be_read_is_not_passed_over(tmp_path):
    write_jsonl(tmp_path / "train.jsonl", ROWS)
    (tmp_path / "test.jsonl.zst").write_bytes(b"\x28\xb5\x2f\xfd")
    with pytest.raises(SpecauditError, match=r"test.jsonl.zst"):
        specaudit.audit(tmp_path)


def test_variants_of_train_are_not_held_out(audit_rows):
    rows = clean_votes(20, split="train_prefs") + clean_votes(4, split="test_prefs")
    metric = audit_rows(rows).run.gates["leakage"].metrics["held_out_leaked"]
    assert (metric.count, metric.n) == (4, 4)


def test_history_and_context_are_part_of_the_prompt(audit_rows):
    row = {
        "instruction": "Go on",
        "context": "a tale",
        "history": [["Hi", "Hello"]],
        "chosen": "x",
        "rejected": "y",
    }
    result = audit_rows([row, row | {"history": []}])
    assert [pair.turns for pair in pairs(result)] == [
        [("User", "Hi"), ("Assistant", "Hello"), ("User", "Go on\na tale")],
        [("User", "Go on\na tale")],
    ]


def test_columns_left_out_by_name_are_announced(audit_rows):
    rows = [row | {"task_label": "xy"[at % 2], "score": at % 3} for at, row in enumerate(clean_votes(12))]
    dataset = audit_rows(rows, "slices: {never: [batch]}").run.dataset
    assert list(dataset.slices) == ["task_label"]
    assert ["score" in dataset.notices[0], "batch" in dataset.notices[1]] == [True, True]


def test_a_table_of_string_view_categories_is_read():
    table = pa.Table.from_pylist(ROWS)
    names = pa.DictionaryArray.from_arrays(
        pa.array([0] * len(ROWS), pa.uint32()), pa.array(["b"], pa.string_view())
    )
    result = specaudit.audit(table.set_column(3, "winner", names))
    assert result.run.dataset.labels["b"] == len(ROWS)


def test_json_keyed_by_column_says_how_to_save_it(read):
    by_column = {name: {str(at): row[name] for at, row in enumerate(ROWS)} for name in ROWS[0]}
    with pytest.raises(SpecauditError, match='orient="records"'):
        read("frame.json", json.dumps(by_column).encode())


@pytest.mark.parametrize(
    "options",
    [
        {"data": pa.Table.from_pylist(ROWS).to_pydict()},
        {"data": pa.chunked_array([[1]])},
        {"data": "x", "policy": {}},
    ],
)
def test_wrong_kinds_of_argument_get_a_hint(options):
    with pytest.raises(SpecauditError, match="Pass"):
        specaudit.audit(**options)


PLAIN = st.text(st.characters(codec="utf-8"), max_size=6) | st.sampled_from(["2024-01-01", "NaN", "[1]", "1"])
ODD = st.integers(-(2**70), 2**70) | st.booleans() | st.none() | st.floats(allow_nan=False) | st.lists(PLAIN)


@given(
    st.lists(
        st.fixed_dictionaries({"Text": PLAIN, "number": st.integers(), "flag": st.booleans()})
        | st.dictionaries(st.sampled_from(["Text", "text", "number", "flag"]), PLAIN | ODD),
        min_size=1,
        max_size=4,
    )
)
def test_the_quick_reading_of_regular_json_gives_the_cells_of_the_general_one(rows):
    [block] = framing.frames(io.BytesIO(lines(rows)), None, "rows")
    general = Cells(block.lines)
    general.columns = object_columns(framing.as_text(block.binary())[0], general)

    def content(cells):
        return cells.accepted.tolist(), {
            name: (column.values.to_pylist(), column.nested.tolist(), column.present.tolist())
            for name, column in cells.columns.items()
        }

    assert content(json_cells(block)) == content(general)
