"""A workspace in the places where teams keep one: shared, read-only, merged, cloned and oddly named."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import specaudit
from labelling import label, opened
from simulate import clean_votes, write_jsonl
from team import Team


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_writers_at_once_each_get_a_version_of_their_own(team):
    def write(number):
        workspace = specaudit.Workspace(team.workspace.root)
        specaudit.trust(workspace, f"signer{number}", specaudit.Key.throwaway())
        file = write_jsonl(team.outside / f"{number}.jsonl", clean_votes(20, number))
        added = specaudit.add_dataset(workspace, "data", file)
        specaudit.run_dataset(workspace, added.digest, gates=["integrity"])
        return added

    with ThreadPoolExecutor(6) as pool:
        added = sorted(pool.map(write, range(6)), key=lambda one: one.version)
    assert [(one.version, one.parent) for one in added] == list(
        zip("123456", [None, *(one.digest for one in added)], strict=False)
    )
    assert len({run.policy for one in added for run in team.workspace.ledger().runs(one)}) == 1
    assert team.workspace.signers_file.read_text().count("\nsigner") == 6
    assert specaudit.verify(team.workspace).verdict == "pass"


def test_of_two_who_publish_one_number_the_second_is_told(workspace, support):
    first = specaudit.publish(support[0], author="Policy team", message="First")
    with pytest.raises(specaudit.SpecauditError, match="someone else has just added support@1"):
        workspace.add_version(first.model_copy(update={"message": "At the same time"}))
    assert len(workspace.history("spec")) == 1


def test_a_read_only_workspace_can_be_checked_and_reviewed_and_says_why_it_takes_no_write(team, sandbox):
    root = team.add().workspace.root
    team.approved()

    def run(*arguments):
        within = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", root, root, "--chdir", root]
        command = [*within, sys.executable, "-m", "specaudit", *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    for reading in (["check", team.file, "--signers", team.signers], ["signoff", "review", "data"]):
        assert run(*reading).returncode == 0
    for writing in (["dataset", "add", "more", team.file], ["spec", "new", "more"]):
        done = run(*writing)
        assert (done.returncode, "Read-only file system" in done.stderr) == (2, True)


def test_two_branches_that_add_run_and_sign_merge_without_conflict(team):
    start = team.add().commit()
    for name, seed in (("left", 1), ("right", 2)):
        team.git("checkout", "-b", name, start)
        inside = write_jsonl(
            team.workspace.root / f"{name}.jsonl", clean_votes(20, seed, judge="a@example.org")
        )
        specaudit.add_dataset(team.workspace, name, inside)
        team.sign("submit" if name == "left" else "refuse", "lead" if name == "left" else "auditor")
        team.commit()
        inside.unlink()
    team.git("merge", "left")
    assert team.workspace.ledger().ids("dataset") == ["data", "left", "right"]
    assert (specaudit.verify(team.workspace).verdict, team.state()) == ("pass", "refused")


def test_a_conflict_in_the_signers_trusts_nobody_by_accident(team):
    team.add().approved()
    team.signers.write_text(f"<<<<<<< HEAD\n{team.signers.read_text()}=======\n>>>>>>> other\n")
    with pytest.raises(specaudit.SpecauditError) as caught:
        team.check()
    assert caught.value.place.endswith(":1")


def test_a_checkout_that_converts_line_ends_changes_nothing(team):
    label(opened(team.workspace).desk("first.rater@example.org"), most=3)
    team.add().approved()
    team.commit()
    team.git("-c", "core.autocrlf=true", "clone", ".", team.outside / "clone")
    clone = specaudit.Workspace(team.outside / "clone")
    assert b"\r\n" in clone.signers_file.read_bytes()
    specaudit.restore_sources(clone, [team.file])
    assert specaudit.verify(clone).verdict == "pass"
    assert specaudit.check(clone, team.file, signers=clone.signers_file).verdict == "pass"
    desk = label(specaudit.find_round(clone, "first").desk("first.rater@example.org"), most=5)
    assert len(desk.votes) == 5
    with pytest.raises(specaudit.SpecauditError, match="nothing has changed"):
        specaudit.publish(specaudit.open_draft(clone.root / "specs/support.yaml"), author="a", message="b")
    assert [one.title for one in specaudit.attention(specaudit.Snapshot(clone))] == [
        one.title for one in specaudit.attention(specaudit.Snapshot(team.workspace))
    ]


def test_a_clone_without_data_is_incomplete_and_still_shows_its_history(story, tmp_path):
    shutil.rmtree(story.root / "data")
    snapshot = specaudit.Snapshot(story)
    assert specaudit.verify(story).verdict == "incomplete"
    assert snapshot.sql("SELECT count(*) FROM datasets", None).rows[0][0] > 1
    assert specaudit.attention(snapshot)
    for needs_data in (
        lambda: specaudit.review(story, "advice"),
        lambda: specaudit.run_dataset(story, "advice"),
        lambda: specaudit.export_dataset(story, "advice", tmp_path / "out"),
        lambda: specaudit.write_bundle(story, "advice", tmp_path / "out.zip"),
        lambda: specaudit.trace_pair(story, "advice", 1),
        lambda: specaudit.find_round(story, "pilot").status(),
    ):
        with pytest.raises(specaudit.Absent, match="is not here"):
            needs_data()


def test_a_path_may_hold_spaces_brackets_quotes_and_other_scripts(tmp_path, monkeypatch):
    (folder := tmp_path / "Дані [v1] 数据 it's *a=b? {x} 100%").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    team = Team(folder).add()
    team.approved()
    team.commit()
    root, out = team.workspace, folder / "out [1]"
    [written] = specaudit.export_dataset(root, "data", out, layout="dpo", file_type="parquet")
    assert team.check(written.path).verdict == "pass"
    assert specaudit.audit(str(out)).run.dataset.comparisons == 700
    assert specaudit.Snapshot(root).sql("SELECT count(*) FROM comparisons", None).rows[0][0] == 700
    bundle = specaudit.write_bundle(root, "data", folder / "a [b].zip", sources=True)
    assert specaudit.verify_bundle(bundle, team.signers).verdict == "pass"
    assert specaudit.plan_repair(team.file).write(folder / "ready (2)")
    specaudit.export_card(root, "data", folder / "карта.pdf")


@pytest.mark.parametrize("newer", ["specaudit.yaml", "a record"])
def test_a_newer_format_is_refused_unharmed(team, newer):
    root = team.add(clean_votes(20)).workspace.root
    if newer == "a record":
        team.workspace.records.add(team.dataset.model_copy(update={"format_version": 2}))
    else:
        (root / newer).write_text("name: team\nformat_version: 2\nmore: [1]\n")
    before = contents(root)
    for attempt in (
        lambda: specaudit.Workspace.init(root),
        lambda: specaudit.verify(specaudit.Workspace(root)),
        lambda: specaudit.add_dataset(specaudit.Workspace(root), "more", team.file),
    ):
        with pytest.raises(specaudit.SpecauditError, match=r"(?s)in format 2.*Upgrade"):
            attempt()
    assert contents(root) == before
