"""A simulated workspace of format 1, with every kind of record.

It is never made again: each release must open it.
"""

import shutil
from pathlib import Path

import pytest

import specaudit


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "fixtures/format-1.zip", tmp_path)
    return specaudit.Workspace(tmp_path / "team")


def test_it_is_whole_and_its_decisions_stand(old, tmp_path):
    snapshot = specaudit.Snapshot(old, tmp_path / "signers")
    assert specaudit.verify(old, tmp_path / "signers").verdict == "pass"
    assert {one.kind for one in snapshot.ledger.records.values()} == {
        *("spec", "rubric", "policy", "round", "dataset", "run", "reward", "model", "signoff")
    }
    assert [snapshot.standing(name).state for name in ("data", "sums", "first")] == [
        "approved",
        "approved",
        "revoked",
    ]
    assert specaudit.check(old, tmp_path / "export", signers=tmp_path / "signers").verdict == "pass"


def test_its_data_runs_votes_and_drafts_can_be_read(old, tmp_path):
    kept = old.records.result(old.ledger().run("data"))
    assert specaudit.run_dataset(old, "data")[1].run.dataset.labels == kept.dataset.labels
    assert specaudit.run_dataset(old, "sums")[1].run.dataset.reward.replies == 20
    assert [one.ruling.winner for one in specaudit.find_round(old, "first").disputes() if one.ruling] == ["a"]
    assert specaudit.kept_reward(old, "sums").score("The answer is 2.", gold="2").value == 1
    for draft in old.root.glob("*/*.yaml"):
        assert [one for one in specaudit.validate(draft)[1] if one.severity == "error"] == []
    specaudit.export_card(old, "data", tmp_path / "card.md")
    assert "Simulated pairs" in (tmp_path / "card.md").read_text("utf-8")
