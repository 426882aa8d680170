import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from specaudit.cli.main import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


@pytest.mark.parametrize("page", sorted((ROOT / "docs/tutorials").iterdir()), ids=lambda page: page.stem)
def test_a_tutorial_does_what_it_says(page, tmp_path, demo):
    lines = "".join(blocks(page, "sh")).splitlines()
    script = [
        re.sub(r"(.*?) +# exits (\d)", r"(\1 && exit 9 || test $? = \2)", line)
        for line in lines
        if not re.match(r"specaudit (gui|demo \w+$)", line)
    ]
    start = f'set -e\ncp -r "{demo[1]}" practice\nspecaudit() {{ "{sys.executable}" -m specaudit "$@"; }}\n'
    done = subprocess.run(
        ["bash", "-c", start + "\n".join(script)],
        cwd=tmp_path,
        env=os.environ | {"PYTHONUTF8": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout[-1000:] + done.stderr
    assert [shown for shown in blocks(page, "text") if shown not in done.stdout] == []


def test_every_command_and_option_in_the_docs_exists():
    text = "".join(block for page in PAGES for block in blocks(page, "sh")).replace("\\\n", " ")
    lines = re.findall(r"(?m)(?:^|&& )specaudit (.*?)(?= &&|$)", text)
    assert len(lines) > 90
    for line in lines:
        command, words = typer.main.get_command(app), shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {name for one in command.params for name in (*one.opts, *one.secondary_opts)}
        assert {word for word in words if re.fullmatch(r"--?[a-z-]+", word)} <= known, line


def test_links_lead_to_a_file_and_a_heading():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
                assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in titles], (
                    page.name
                )
