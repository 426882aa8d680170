import csv
import json

import datasets
import openpyxl
import pytest

import specaudit
from reading import exhibits, outcomes, votes
from simulate import clean_votes, write_jsonl

ROWS = [
    row
    | {
        "split": "test" if at % 4 == 0 else "train",
        "strength": at % 3 + 1,
        "judge": "j1",
        "rationale": f"r{at}",
        "url": at,
    }
    for at, row in enumerate(clean_votes(80))
]
UNDECIDED = [ROWS[1] | {"prompt": winner or "none", "winner": winner} for winner in ("tie", "both_bad", "")]


@pytest.fixture
def export(workspace, tmp_path):
    def write(rows, layout, **options):
        if not workspace.ledger().ids("dataset"):
            specaudit.add_dataset(workspace, "data", write_jsonl(tmp_path / "in.jsonl", rows))
        return specaudit.export_dataset(workspace, "data", tmp_path / layout, layout=layout, **options)

    return write


def lines(written):
    return [json.loads(line) for line in written.path.read_text().splitlines()]


@pytest.mark.parametrize("file_type", ["jsonl", "parquet"])
@pytest.mark.parametrize("layout", ["votes", "dpo", "reward", "openai"])
def test_an_export_loads_in_datasets_and_reads_back_to_the_same_labels(
    export, workspace, tmp_path, layout, file_type
):
    written = export(ROWS, layout, file_type=file_type)
    files = {one.manifest.split: str(one.path) for one in written}
    loaded = datasets.load_dataset(
        file_type.removesuffix("l"), data_files=files, cache_dir=tmp_path / "cache"
    )
    assert loaded.num_rows == {"train": 60, "test": 20}
    loaded.save_to_disk(tmp_path / "saved")
    source = specaudit.preview(tmp_path / "in.jsonl")
    for back in map(specaudit.preview, (tmp_path / layout, tmp_path / "saved")):
        assert sorted(outcomes(back)) == sorted(outcomes(source))
        assert sorted(pair.turns for pair in exhibits(back)) == sorted(
            pair.turns for pair in exhibits(source)
        )
        assert back.summary.splits == source.summary.splits
    row = loaded["test"][3]
    assert specaudit.trace_pair(workspace, "data", row["id"]).a.text in json.dumps(row)


def test_the_manifest_says_what_the_layout_dropped(export):
    train = export([*ROWS, *UNDECIDED], "dpo", split="train")[0]
    assert train.manifest.rows_left_out == {
        "ties": 1,
        "pairs in which both replies are bad": 1,
        "pairs with no final label": 1,
    }
    assert {"raw votes", "strength", "rationale", "url"} <= set(train.manifest.fields_left_out)
    whole = export([], "votes", split="train")[0]
    assert (whole.manifest.rows_left_out, whole.manifest.fields_left_out) == ({}, ["url"])
    assert [row["rationale"] for row in lines(whole)][:2] == ["r1", "r2"]


def test_margins_come_from_strengths_or_else_from_scores(export):
    rows = [
        ROWS[1] | {"winner": "b", "strength": None, "score_a": 2, "score_b": 7.5},
        ROWS[2],
        ROWS[3] | {"strength": None},
    ]
    assert [row["margin"] for row in lines(export(rows, "reward")[0])] == [5.5, 3, 0]


def test_kto_leaves_out_the_middle_of_a_ranking_and_reads_back(export, tmp_path):
    (written,) = export([{"prompt": "q", "responses": list("xyz"), "ranks": [3, 1, 2]}], "kto")
    assert sorted((row["completion"][0]["content"], row["label"]) for row in lines(written)) == [
        ("x", False),
        ("y", True),
    ]
    assert written.manifest.rows_left_out == {
        "replies that both won and lost": 2,
        "further copies of a reply": 2,
    }
    assert sorted(one[2] for one in votes(specaudit.preview(written.path))) == ["Desirable", "Undesirable"]


def test_a_trainer_never_gets_two_splits_in_one_file(export, workspace, tmp_path):
    export(ROWS, "votes")
    with pytest.raises(specaudit.SpecauditError, match="would mix train and test"):
        specaudit.export_dataset(workspace, "data", tmp_path / "all.jsonl", layout="dpo")


def test_findings_hold_every_row_and_no_formula(audit_rows, tmp_path):
    texts = [
        "=1+1",
        " +cmd",
        "-2",
        "@SUM(1)",
        "\t=x",
        "ok;=HYPERLINK(1)",
        "a\n=b",
        "＝1",
        "\x07 mail one@example.org",
    ]
    rows = [
        {"prompt": text, "response_a": text, "response_b": "", "winner": "a", "id": text} for text in texts
    ]
    result = audit_rows([*rows, rows[0] | {"winner": "=2"}], gates=["integrity"])
    for name in ("f.csv", "f.xlsx"):
        result.write_findings(tmp_path / name)
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "f.xlsx").active for cell in row]
    assert "=1+1" in [cell.value for cell in cells]
    assert {cell.data_type for cell in cells} <= {"s", "n", "inlineStr"}
    text = (tmp_path / "f.csv").read_text("utf-8-sig")
    for separator in ",;":
        read = list(csv.reader(text.splitlines(), delimiter=separator))
        assert not [cell for row in read for cell in row if cell.strip(' "')[:1] in tuple("=+-@＝")]
    found = list(csv.DictReader(text.splitlines()))
    assert [row["Line"] for row in found if "blank" in row["Finding"]] == list("123456789")
    assert (found[0]["Severity"], found[0]["Line"], "one@example.org" in text) == ("rejected", "10", False)


def test_each_vote_keeps_its_own_scores_and_they_leave_with_it(export, workspace):
    given = {"Kim Vale": [9, 1], "j2": [2, 5], "j3": [1, 4]}
    rows = [
        {"prompt": "q", "responses": ["x", "y"], "scores": one, "rationales": [who, "so"], "annotator": who}
        for who, one in given.items()
    ]
    assert [sorted([row["score_a"], row["score_b"]]) for row in lines(export(rows, "votes")[0])] == [
        [1, 9],
        [2, 5],
        [1, 4],
    ]
    assert lines(export([], "reward")[0])[0]["margin"] == 3
    specaudit.trust(workspace, "me", key := specaudit.Key.throwaway())
    plan = specaudit.plan_withdrawal(workspace, "kim  vale")
    assert "Kim" not in plan.carry_out(key, message="Kim Vale asked").decision.message
    left = export([], "votes", overwrite=True)[0].path.read_text()
    assert (plan.annotator in left, ":9" in left) == (False, False)


def test_trainers_get_no_tool_call_as_text_and_no_empty_turn(export):
    call = [{"role": "assistant", "tool_calls": [{"id": "c", "type": "function", "function": {"name": "f"}}]}]
    rows = [ROWS[1] | {"response_a": call}, ROWS[2] | {"prompt": "\n\nHuman: q\n\nAssistant: "}]
    (written,) = export(rows, "dpo")
    assert [row["prompt"] for row in lines(written)] == [[{"role": "user", "content": "q"}]]
    assert written.manifest.rows_left_out == {"pairs that call tools": 1}


def test_no_name_reaches_a_bare_audit_or_repair(tmp_path):
    about = {
        "annotator": "Kim Vale",
        "note_Kim Vale": "x",
        "contact": "ash@example.org",
        "rationale": "Says Kim Vale",
    }
    rows = [row | about | {"contact": f"ash{at % 2}@example.org"} for at, row in enumerate(clean_votes(20))]
    path = write_jsonl(tmp_path / "in/kim_vale.jsonl", [*rows, rows[0] | {"winner": "Kim Vale"}])
    (plan := specaudit.plan_repair(path)).write(tmp_path / "out")
    written = "".join(one.read_text() for one in (tmp_path / "out").iterdir()) + plan.before.run.to_json()
    assert not any(name in written.lower() for name in ("kim", "example.org"))


def test_a_repair_names_the_pairs_that_its_layout_cannot_hold(tmp_path):
    rows = [
        row | {"id": f"p{at}"} | ({"winner": "tie"} if at in (3, 7) else {})
        for at, row in enumerate(clean_votes(20))
    ]
    specaudit.plan_repair(write_jsonl(tmp_path / "rows.jsonl", rows)).write(tmp_path / "out", layout="dpo")
    left = json.loads((tmp_path / "out/repair.json").read_text())["not_exported"]["train.jsonl"]
    assert list(left.values()) == [["p3", "p7"]]
