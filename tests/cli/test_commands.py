import json
import re
import shlex
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest

import specaudit
from labelling import label, write_plan
from simulate import clean_votes, longer, write_jsonl
from specaudit.workspace.demo_votes import PLANTED


@pytest.mark.parametrize(
    ("rows", "code", "opening"),
    [
        (clean_votes(2000), 0, "✓ PASS"),
        (
            [row | {"winner": longer(row)} for row in clean_votes(100)],
            1,
            "✗ FAIL Not ready: the longer reply wins",
        ),
        (clean_votes(10), 3, "? INCOMPLETE"),
    ],
    ids=["pass", "fail", "incomplete"],
)
def test_the_summary_leads_with_the_verdict_and_needs_no_qt(cli, tmp_path, rows, code, opening):
    done = cli(
        "audit", write_jsonl(tmp_path / "v.jsonl", rows), before="import sys; sys.modules['PySide6'] = None"
    )
    assert (done.returncode, done.stderr) == (code, "")
    assert done.stdout.startswith(opening)
    assert "2 of 9 gates assessed" in done.stdout.splitlines()[0]


def test_json_is_the_record_that_out_writes_and_fits_the_schema(cli, tmp_path, demo_file):
    done = cli("audit", *demo_file.inputs, "--json", "--out", "new/report")
    assert done.stdout == (tmp_path / "new/report/run.json").read_text("utf-8") == demo_file.run.to_json()
    schema = json.loads((files("specaudit_schemas") / "run.schema.json").read_text("utf-8"))
    jsonschema.validate(json.loads(done.stdout), schema)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["audit", "test=absent.jsonl"], "absent.jsonl: no such file"),
        (["audit", "v.jsonl", "--gate", "speed"], "The gates are"),
        (["audit", "v.jsonl", "--out", "v.jsonl"], "cannot create this folder"),
        (["audit", "v.jsonl", "--policy", "absent.yaml"], "cannot read this policy"),
        (["audit"], "Missing argument"),
        (["gui"], "there is no display"),
    ],
)
def test_unusable_input_exits_2(cli, tmp_path, arguments, words):
    write_jsonl(tmp_path / "v.jsonl", clean_votes(1))
    done = cli(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_an_internal_error_exits_4(cli):
    done = cli("audit", "x", before="import specaudit; specaudit.audit = None")
    assert (done.returncode, "fault in specaudit" in done.stderr) == (4, True)


def test_users_text_cannot_steer_the_terminal(cli, tmp_path):
    rows = [row | {"winner": longer(row)} for row in clean_votes(80, topic="\x1b[2J[red]x")] + clean_votes(
        900, 1
    )
    done = cli("audit", write_jsonl(tmp_path / "v.jsonl", rows))
    assert "\x1b" not in done.stdout
    assert "[U+001B][2J[red]x" in done.stdout


def test_the_demo_exits_0_without_a_display(cli, tmp_path):
    done = cli("demo")
    run = json.loads((tmp_path / "specaudit-demo/reports/run.json").read_text("utf-8"))
    assert (done.returncode, [name for name, gate in run["gates"].items() if gate["status"] == "fail"]) == (
        0,
        list(PLANTED),
    )
    assert "simulated" in done.stdout.splitlines()[0]
    assert "there is no display" in done.stdout


@pytest.mark.parametrize(
    "before", ["import sys; sys.modules['PySide6'] = None", ""], ids=["no Qt", "no plugin"]
)
def test_qt_that_cannot_start_says_what_to_install_and_does_not_abort(cli, before):
    done = cli("gui", before=before, QT_QPA_PLATFORM="absent")
    assert (done.returncode, "apt-get install libegl1" in done.stderr) == (2, True)


def test_validate(cli, tmp_path):
    (tmp_path / "good.yaml").write_text("name: p\nversion: 1")
    (tmp_path / "bad.yaml").write_text("name: p\nversion: 1\ngate: {}")
    assert cli("validate", "good.yaml").returncode == 0
    done = cli("validate", "bad.yaml", "good.yaml")
    assert (done.returncode, "bad.yaml:3:1" in done.stdout) == (1, True)


def test_the_commands_in_the_pages_on_recipes_and_repair_run(cli, tmp_path):
    rows = clean_votes(900)
    write_jsonl(tmp_path / "train.jsonl", [*rows[:800], *rows[:20]])
    write_jsonl(tmp_path / "test.jsonl", rows[795:])
    (tmp_path / "vendor.csv").write_text("question;text1;text2;pick\nq;x;yy;left\n")
    (tmp_path / "recipe.yaml").write_text(cli("recipe", "propose", "vendor.csv").stdout)
    pages = "".join(
        (Path(__file__).parents[2] / f"docs/{name}.md").read_text("utf-8") for name in ("recipes", "repair")
    )
    lines = re.findall(r"(?m)^specaudit ([^>\n]*)$", pages)
    assert [cli(*shlex.split(line)).returncode for line in lines] == [0, 3, 0, 0, 0, 1]
    assert cli("audit", "repaired").returncode == cli("audit", "ready").returncode == 0
    assert (tmp_path / "findings.xlsx").exists()
    unknown = cli("audit", "vendor.csv")
    assert (unknown.returncode, "response_a: text1" in unknown.stderr) == (2, True)


def test_a_withdrawal_erases_nothing_until_it_is_confirmed(cli, tmp_path):
    write_jsonl(tmp_path / "v.jsonl", [*clean_votes(9, judge="Kim Vale"), *clean_votes(9, judge="Ash Reed")])
    for line in ("init", "key new steward", "dataset add data v.jsonl"):
        assert cli(*line.split()).returncode == 0
    asked = cli("dataset", "withdraw", "Kim Vale")
    assert (asked.returncode, "data@1 (9 votes)" in asked.stdout, cli("verify").returncode) == (2, True, 0)
    assert cli("dataset", "withdraw", "Kim Vale", "--confirm", asked.stderr.split()[-1]).returncode == 0
    assert (cli("verify").returncode, cli("status").returncode, cli("lineage").returncode) == (3, 0, 0)


def test_the_commands_of_a_round_and_of_a_judge(cli, tmp_path, server):
    write_plan(workspace := specaudit.Workspace.init(tmp_path), people="share: 50%")
    ask = f"--endpoint {server.url} --model model"
    lines = [
        "round new second --rubric support --prompts prompts.jsonl --pilot",
        "validate rounds/first.yaml rounds/second.yaml",
        "round open rounds/first.yaml",
        f"round judge first {ask} --probes 3",
        "round route first --budget 10",
        "round pack first --for rater_1 --out rater_1.pack",
        f"judge gold.jsonl {ask} --out votes.jsonl --prices 1 2 --budget 5",
        f"revise prompts.jsonl --spec specs/support.yaml {ask} --out sft.jsonl --estimate",
    ]
    assert [cli(*line.split()).returncode for line in lines] == [0] * len(lines)
    label(specaudit.open_pack(tmp_path / "rater_1.pack"))
    assert "Merged 42 votes" in cli("round", "merge", "first", "rater_1.votes").stdout
    pair = json.loads(cli("round", "contested", "first", "--json").stdout)["pairs"][0]["id"]
    lines = [
        f"round contested first {pair}",
        f"round adjudicate first {pair} b --as lead --cause mistake -m Why",
        f"round example first {pair}",
        "round status first --json",
        "round close first --dataset replies --unfinished",
        "round relabel replies",
        "round status",
        "verify",
    ]
    assert [cli(*line.split()).returncode for line in lines] == [0] * len(lines)
    assert workspace.ledger().dataset("replies").profile.probes == 9


def test_running_out_of_memory_is_said_plainly(cli, tmp_path):
    write_jsonl(tmp_path / "rows.jsonl", clean_votes(5))
    before = "import specaudit.gates.runner as runner\nrunner.figures_of = lambda *_: bytes(1 << 60)"
    done = cli("audit", "rows.jsonl", before=before)
    assert (done.returncode, done.stderr.splitlines()[0]) == (2, "Error: there is not enough memory")
