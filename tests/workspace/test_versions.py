import hashlib
import json
import shutil
from importlib.resources import files

import jsonschema
import pytest

import specaudit
from specaudit import ChangedOnDisk, Invalid, SpecauditError


def publish(file, **options):
    return specaudit.publish(file, **{"author": "Policy team", "message": "Why"} | options)


def edit(file, place, value):
    file.draft = file.draft.set(place, value)
    return file


def test_a_version_is_a_record_named_by_its_digest_that_names_its_parents(workspace, support):
    spec, rubric = support
    first, bound = publish(spec), publish(rubric)
    second = publish(edit(spec, "be_brief.text", "Say less."))
    assert [(one.version, one.parent, one.bump) for one in workspace.history("spec")] == [
        ("2.0.0", first.digest, "major"),
        ("1.0.0", None, None),
    ]
    assert (bound.spec, rubric.draft.get("spec_version")) == (first.digest, "1.0.0")
    content = (workspace.root / "records" / f"{second.digest}.json").read_bytes()
    assert hashlib.sha256(content).hexdigest() == second.digest
    jsonschema.validate(
        json.loads(content),
        json.loads(files("specaudit_schemas").joinpath("record.schema.json").read_bytes()),
    )
    assert rubric.edition.spec.model == first.content
    assert [one.message for one in rubric.edition.problems()] == ["the spec has a newer version, 2.0.0"]
    assert [spec.edition.status()[:13], edit(spec, "title", "x").edition.status()] == [
        "Version 2.0.0",
        "Unpublished draft",
    ]


def test_a_rubric_whose_example_fails_cannot_be_published(workspace, support):
    spec, rubric = support
    publish(spec)
    before = rubric.path.read_bytes()
    with pytest.raises(Invalid, match="fix_or_promise"):
        publish(edit(rubric, "next_step.weight", 9))
    assert (workspace.history("rubric"), rubric.path.read_bytes()) == ([], before)


def test_what_else_stops_publishing(support):
    spec, rubric = support
    with pytest.raises(SpecauditError, match="Publish the spec first"):
        publish(rubric)
    publish(spec)
    with pytest.raises(SpecauditError, match="nothing has changed"):
        publish(spec)
    edit(spec, "be_brief.text", "Say less.").save()
    for file, options, words in [
        (rubric, {}, "unpublished changes"),
        (spec, {"version": "1.0"}, "not above"),
        (spec, {"version": "two"}, "not a version"),
        (spec, {"message": " "}, "message"),
    ]:
        with pytest.raises(SpecauditError, match=words):
            publish(file, **options)


def test_restoring_brings_back_comments_and_spares_unpublished_work(workspace, support):
    spec, rubric = support
    publish(spec), publish(rubric)
    published = rubric.path.read_bytes()
    edit(rubric, "resolution", None).save()
    with pytest.raises(SpecauditError, match="never published"):
        specaudit.restore(workspace, "rubric", "support", "1.0.0")
    specaudit.restore(workspace, "rubric", "support", "1.0.0", overwrite=True)
    assert rubric.path.read_bytes() == published
    assert b"# Solving the problem" in published


def test_a_file_changed_on_disk_is_not_overwritten(workspace, support):
    spec, _ = support
    edit(specaudit.open_draft(spec.path), "title", "Theirs").save()
    for action in (edit(spec, "title", "Mine").save, lambda: publish(spec)):
        with pytest.raises(ChangedOnDisk):
            action()
    assert (specaudit.load(spec.path).model.title, workspace.history("spec")) == ("Theirs", [])


def test_saving_keeps_a_byte_order_mark_a_link_and_permissions(support, tmp_path):
    spec, _ = support
    before = b"\xef\xbb\xbf" + spec.path.read_bytes().replace(b"\n", b"\r\n")
    spec.path.write_bytes(before)
    spec.path.chmod(0o640)
    (tmp_path / "link.yaml").symlink_to(spec.path)
    edit(specaudit.open_draft(tmp_path / "link.yaml"), "title", "Help").save()
    assert (spec.path.read_bytes(), spec.path.stat().st_mode & 0o777) == (
        before.replace(b"Customer support", b"Help"),
        0o640,
    )


def test_two_branches_that_publish_one_number_merge_and_go_on(workspace, support, tmp_path):
    spec, _ = support
    publish(spec)
    branch = shutil.copytree(workspace.root, tmp_path / "branch")
    theirs = publish(edit(specaudit.open_draft(branch / "specs/support.yaml"), "title", "Theirs"))
    publish(edit(spec, "title", "Mine"))
    shutil.copytree(branch / "records", workspace.root / "records", dirs_exist_ok=True)
    with pytest.raises(SpecauditError, match="more than once"):
        workspace.version("spec", "support", "1.0.1")
    assert workspace.version("spec", "support", theirs.digest[:12]).content.title == "Theirs"
    assert publish(spec).version == "1.0.2"


def test_an_altered_record_is_reported(workspace, support):
    path = workspace.root / "records" / f"{publish(support[0]).digest}.json"
    path.write_bytes(path.read_bytes().replace(b"Policy team", b"Another team"))
    with pytest.raises(SpecauditError, match="has been altered"):
        workspace.history("spec")


def test_init_replaces_nothing_and_refuses_a_newer_format(workspace):
    (workspace.root / ".gitignore").write_text("mine")
    specaudit.Workspace.init(workspace.root), specaudit.Workspace.init(workspace.root)
    assert (workspace.root / ".gitignore").read_text().startswith("mine\n/reports/\n")
    (workspace.root / "specaudit.yaml").write_text("name: x\nformat_version: 2\n")
    with pytest.raises(SpecauditError, match="Upgrade"):
        specaudit.Workspace.init(workspace.root)


def test_a_new_draft_leads_editors_to_its_schema_and_covers_the_hard_constraints(workspace, support):
    rubric = specaudit.new_rubric(workspace, "blank", "support")
    assert (rubric.path.parent / rubric.draft.text.split("\n")[0].partition("$schema=")[2]).is_file()
    assert [check.id for check in rubric.draft.model.checks()] == [
        "no_false_status",
        "protect_account_data",
        "follow_authority",
    ]
    for name in ("support", "../out", ""):
        with pytest.raises(SpecauditError, match="id"):
            specaudit.new_spec(workspace, name)


def test_a_rubric_without_its_spec_is_not_valid(support, tmp_path):
    alone = shutil.copy(support[1].path, tmp_path)
    assert ["cannot be found" in one.message for one in specaudit.validate(alone)[1]] == [True]
    assert specaudit.validate(alone, beside=[support[0].path]) == ("rubric", [])


def test_a_copy_of_a_draft_is_never_taken_for_it(workspace, support, monkeypatch):
    spec, rubric = support
    shutil.copy(spec.path, spec.path.with_name("support copy.yaml"))
    monkeypatch.chdir(workspace.root)
    with pytest.raises(SpecauditError, match="the same id"):
        specaudit.open_draft("support", "spec")
    assert [file.edition.problems()[0].severity for file in (spec, rubric)] == ["warning", "error"]


def test_a_number_cannot_understate_a_change_or_float(support):
    spec, rubric = support
    publish(spec)
    assert publish(edit(rubric, "spec_version", "latest")).content.spec_version == "1.0.0"
    with pytest.raises(SpecauditError, match="understates"):
        publish(edit(spec, "be_brief.text", "Say less."), version="1.0.1")


def test_an_export_replaces_nothing_unasked(support, tmp_path):
    (tmp_path / "policy.md").write_text("mine")
    with pytest.raises(SpecauditError, match="already exists"):
        support[0].edition.export(tmp_path / "policy.md")
