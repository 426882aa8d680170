import os
import re
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import generate
from simulate import clean_votes, longer, write_jsonl

ROOT = Path(__file__).parent.parent


def test_generated_files_are_current():
    stale = [path for path, text in generate.generated().items() if (ROOT / path).read_text("utf-8") != text]
    assert not stale, "run scripts/generate.py"


def test_the_sample_record_is_current(demo):
    assert (ROOT / "reports/simulated/run.json").read_text("utf-8") == demo[0].run.to_json(), (
        "run scripts/samples.py"
    )


def test_the_python_example_in_the_docs_runs(tmp_path, monkeypatch, capsys):
    write_jsonl(tmp_path / "train.jsonl", [row | {"winner": longer(row)} for row in clean_votes(100)])
    write_jsonl(tmp_path / "test.jsonl", clean_votes(5, 1))
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/results.md").read_text("utf-8"), re.S)[1], {})
    assert "The longer reply wins" in capsys.readouterr().out
    assert (tmp_path / "report/report.pdf").exists()


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        assert {"specaudit_ui/app.py", "specaudit_schemas/run.schema.json"} <= set(wheel.namelist())
    # -S keeps the editable install's path file from being read.
    paths = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    environment = os.environ | {"PYTHONPATH": paths}
    command = [sys.executable, "-S", "-m", "specaudit", "demo", "--no-window"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "specaudit-demo/reports/card.pdf").exists()


def test_the_workspace_example_in_the_docs_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/workspaces.md").read_text("utf-8"), re.S)[1], {})
    assert "stored scores can be replayed" in capsys.readouterr().out
