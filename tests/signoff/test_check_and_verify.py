import hashlib
import json
import random
import shutil
import zipfile

import pytest

import specaudit
from simulate import clean_votes
from specaudit import Mismatch, SpecauditError
from team import PASSING, both_orders


def flip(path, rng):
    content = bytearray(path.read_bytes())
    content[rng.randrange(len(content))] ^= 1
    path.write_bytes(content)


def test_one_changed_byte_in_any_record_signature_or_data_file_is_named(story):
    rng = random.Random(0)
    paths = [
        path
        for folder in ("records", "data")
        for path in (story.root / folder).rglob("[!.]*")
        if path.is_file()
    ]
    assert (specaudit.verify(story).verdict, {path.suffix for path in paths}) == (
        "pass",
        {"", ".json", ".sig", ".parquet"},
    )
    for path in paths:
        whole = path.read_bytes()
        flip(path, rng)
        found = specaudit.verify(specaudit.Workspace(story.root))
        assert (found.verdict, found.flaws[0].place) == ("fail", path.relative_to(story.root).as_posix())
        path.write_bytes(whole)


def test_absent_data_is_incomplete_and_an_absent_record_is_broken(story):
    shutil.rmtree(story.root / "data")
    assert specaudit.verify(story).verdict == "incomplete"
    (story.records.folder / f"{story.ledger().dataset('advice').rubric}.json").unlink()
    assert (specaudit.verify(story).verdict, specaudit.Snapshot(story).standing("advice").state) == (
        "fail",
        "stale",
    )


def test_altered_data_makes_an_approval_stale(team):
    team.add().approved()
    flip(team.workspace.data.table(team.dataset.tables["judgments"]), random.Random(0))
    assert (team.state(), team.check().verdict) == ("stale", "fail")


def test_a_crash_while_signing_leaves_the_decision_whole_or_absent(team):
    team.add().approved()
    path = team.workspace.records.folder / f"{team.sign('revoke', 'second').digest}.json"
    path.rename(f"{path}.part")
    assert (specaudit.verify(team.workspace).verdict, team.state()) == ("pass", "revoked")
    path.with_suffix(".json.sig").unlink()
    assert (specaudit.verify(team.workspace).verdict, team.state()) == ("pass", "approved")


def test_check_is_for_these_exact_bytes(team):
    team.add().approved()
    assert team.check().verdict == "pass"
    team.file.write_bytes(team.file.read_bytes() + b"\n")
    assert team.check().verdict == "fail"


def test_an_export_is_worked_out_again_and_its_manifest_is_not_believed(team, tmp_path):
    team.add().approved()
    export, manifest = tmp_path / "votes.jsonl", tmp_path / "votes.jsonl.manifest.json"
    specaudit.export_dataset(team.workspace, "data", export)
    assert [team.check(path).verdict for path in (export, manifest)] == ["pass", "pass"]
    whole = export.read_bytes()
    export.write_bytes(whole.replace(b'"winner":"a"', b'"winner":"b"', 1))
    manifest.write_text(
        json.dumps(
            json.loads(manifest.read_text()) | {"sha256": hashlib.sha256(export.read_bytes()).hexdigest()}
        )
    )
    assert team.check(export).verdict == "fail"
    export.write_bytes(whole)
    shutil.rmtree(team.workspace.root / "data")
    assert [team.check(path).verdict for path in (export, team.file)] == ["incomplete", "pass"]


def test_files_from_two_datasets_are_not_approved_together(team):
    files = []
    for name, rows in (("one", PASSING), ("two", both_orders(clean_votes(700, 2)))):
        team.add(rows, name).approved(name)
        files.append(team.file)
    assert [team.check(chosen).verdict for chosen in (files[:1], files[1:], files)] == [
        "pass",
        "pass",
        "fail",
    ]


def test_a_committer_cannot_add_a_key_or_change_the_policy(team):
    required = team.policy(1, "signers: 2").digest
    team.add().approved()
    team.keys["own"] = specaudit.Key.throwaway()
    specaudit.trust(team.workspace, "own", team.keys["own"])
    team.sign("approve", "own")
    assert (team.state(), team.check(policy=required).verdict) == ("approved", "fail")
    assert [specaudit.verify(team.workspace, signers).verdict for signers in (None, team.signers)] == [
        "pass",
        "fail",
    ]
    team.policy(2)
    specaudit.run_dataset(team.workspace, "data")
    team.approved()
    assert [team.check(policy=policy).verdict for policy in (None, required)] == ["pass", "fail"]
    with pytest.raises(SpecauditError, match="whole digest"):
        team.check(policy=required[:12])


@pytest.mark.parametrize("endings", [[".json"], [".json.sig"], [".json", ".json.sig"]])
def test_a_committer_cannot_delete_a_revocation(team, endings):
    team.add().approved()
    start = team.commit()
    assert team.check(since=start).verdict == "pass"
    revocation = team.sign("revoke", "second")
    revoked = team.commit()
    for ending in endings:
        (team.workspace.records.folder / f"{revocation.digest}{ending}").unlink()
    team.commit()
    assert [team.check(since=since).verdict for since in (start, revoked, None)] == ["fail"] * 3
    team.git("reset", "--hard", start)
    assert [team.check(since=since).verdict for since in (revoked, "--all")] == ["fail"] * 2


def test_a_revocation_that_a_merge_dropped_is_still_found(team):
    team.add().approved()
    start = team.commit()
    team.git("checkout", "-b", "side")
    team.sign("revoke", "second")
    team.commit()
    team.git("checkout", "-")
    team.git("merge", "-s", "ours", "--no-ff", "side", "-m", "Merge")
    assert (team.state(), team.check(since=start).verdict) == ("broken", "fail")


def test_a_bundle_verifies_and_reruns_with_no_secret_and_no_name(team, tmp_path, own_keys):
    team.add().approved()
    bundle = specaudit.write_bundle(team.workspace, "data", tmp_path / "b.zip")
    again, full = (
        specaudit.write_bundle(team.workspace, "data", tmp_path / f"{sources}.zip", sources=sources)
        for sources in (False, True)
    )
    assert [
        bundle.read_bytes() == again.read_bytes(),
        *(b"first.rater" in one.read_bytes() for one in (bundle, full)),
    ] == [True, False, True]
    team.sign("revoke", "second")
    revoked = specaudit.write_bundle(team.workspace, "data", tmp_path / "r.zip")
    shutil.rmtree(own_keys), shutil.rmtree(team.workspace.root)
    assert [specaudit.verify_bundle(one, team.signers).verdict for one in (bundle, full, revoked)] == [
        "pass",
        "pass",
        "fail",
    ]
    team.signers.write_text("")
    assert specaudit.verify_bundle(bundle, team.signers).verdict == "fail"


def test_a_bundle_that_is_altered_strays_or_swells_is_refused(team, tmp_path):
    team.add().approved()
    with zipfile.ZipFile(
        bundle := specaudit.write_bundle(team.workspace, "data", tmp_path / "b.zip")
    ) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}

    def verify(changes):
        with zipfile.ZipFile(tmp_path / "c.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in (members | changes).items():
                archive.writestr(name, content)
        return specaudit.verify_bundle(tmp_path / "c.zip", team.signers).verdict

    table = next(name for name in members if name.endswith(".parquet"))
    assert [verify({}), verify({table: members[table] + b" "})] == ["pass", "fail"]
    for changes, words in [({"../out": b""}, "other files"), ({table: bytes(1 << 26)}, "times its size")]:
        with pytest.raises(SpecauditError, match=words):
            verify(changes)
    bundle.write_bytes(bundle.read_bytes()[:-30])
    with pytest.raises(Mismatch, match="damaged"):
        specaudit.verify_bundle(bundle, team.signers)


def test_a_vanished_decision_ends_every_approval_and_stops_a_bundle(team):
    team.add().approved()
    team.commit()
    team.sign("revoke", "auditor")
    team.commit()
    team.git("revert", "--no-edit", "HEAD")
    assert (
        team.state(),
        specaudit.export_card(team.workspace, "data", team.outside / "card.md").is_draft,
    ) == ("broken", True)
    with pytest.raises(specaudit.Mismatch, match="has vanished"):
        specaudit.write_bundle(team.workspace, "data", team.outside / "data.zip")


def test_a_repaired_versions_bundle_can_hold_its_sources_and_an_approval_says_if_it_lacked_them(
    story, tmp_path
):
    bundle = specaudit.write_bundle(story, "advice", tmp_path / "advice.zip", sources=True)
    said = [one.message for one in specaudit.verify_bundle(bundle, story.signers_file).flaws]
    assert "its sources give its stored tables" in said
    shutil.rmtree(story.root / "data/sources")
    assert specaudit.review(story, "advice").absent == ["simulated-votes.jsonl"]
    lead, auditor = specaudit.Key.throwaway(), specaudit.Key.throwaway()
    story.signers_file.unlink()
    for name, key, decide in (("lead", lead, specaudit.submit), ("auditor", auditor, specaudit.approve)):
        specaudit.trust(story, name, key)
        decide(story, "advice", key)
    assert "on the stored tables alone" in specaudit.Snapshot(story).standing("advice").why


def test_a_run_by_another_release_reruns_by_its_figures_and_is_not_signed(team):
    workspace = team.add().workspace

    def kept(**changes):
        result = workspace.records.add_result(
            team.audit.run.model_copy(update={"tool_version": "0.0.1"} | changes)
        )
        team.run = team.forge(team.run, result=result, **changes)
        return team.run.digest

    assert specaudit.rerun(workspace, kept(headline="In other words")).run == team.audit.run
    with pytest.raises(specaudit.Mismatch, match="made by specaudit 0"):
        specaudit.review(workspace, "data")
    with pytest.raises(specaudit.Mismatch, match="figures"):
        specaudit.rerun(workspace, kept(verdict="pass"))
