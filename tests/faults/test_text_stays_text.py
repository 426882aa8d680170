import re
import shlex
from html.parser import HTMLParser

from typer.testing import CliRunner

from hostile import hostile_team
from specaudit.cli.main import app

SHOWING = """
audit {file} --tables --out out --findings out/findings.csv --junit out/gates.xml --markdown out/gates.md
regrade out --tables
repair {file} --out ready
recipe preview {file}
dataset list data
dataset pair data 1
dataset compare data data
lineage
sql "SELECT * FROM comparisons LIMIT 2"
signoff review data
spec history support
rubric history support
model show scorer
card questions data
round status first
round contested first
"""
WRITING = """
status
verify
check {file} --signers allowed_signers
spec diff support support@1
lineage --out out/graph.svg
card export data --out out/card.html
card export data --out out/card.md
spec export support --out out/spec.pdf
rubric export support --out out/rubric.pdf
"""


def tags(text):
    found, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.add(tag)
    parser.feed(text)
    return found


def test_no_command_or_page_lets_users_text_act(tmp_path, monkeypatch):
    team = hostile_team(tmp_path)
    monkeypatch.chdir(team.workspace.root)
    shown = {}
    for line in filter(None, (SHOWING + WRITING).format(file=team.file).splitlines()):
        done = CliRunner().invoke(app, shlex.split(line))
        assert isinstance(done.exception, SystemExit | None), line
        assert done.exit_code != 2, done.output
        shown[line] = done.output
    assert [line for line, text in shown.items() if "\x1b" in text] == []
    assert sum("[red]" in text for text in shown.values()) >= 10
    for name in ("report.html", "card.html", "graph.svg", "gates.xml", "gates.md", "card.md"):
        text = (team.workspace.root / "out" / name).read_text("utf-8")
        body = re.sub(r"(?s)^---\n.*?\n---\n|```text\n.*?\n```", "", text)
        assert ("img" in tags(body.replace("\\<", "")), "\x1b" in text) == (False, False), name
