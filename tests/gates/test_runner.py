from dataclasses import replace

import pytest
from hypothesis import given, settings, strategies as st

import specaudit
from simulate import clean_votes, longer, write_jsonl
from specaudit import Cancelled, work
from specaudit.documents.charts import charts
from specaudit.formats import framing
from specaudit.gates.catalogue import GATES


def test_a_gate_that_crashes_is_an_error_and_never_a_pass(audit_rows, monkeypatch):
    def crash(context, parameters):
        raise KeyError("words from the data")

    monkeypatch.setitem(GATES, "order", replace(GATES["order"], measure=crash))
    run = audit_rows(clean_votes(2000)).run
    assert (run.gates["order"].status, run.gates["shortcuts"].status, run.verdict) == (
        "error",
        "pass",
        "incomplete",
    )
    assert "words from the data" not in run.to_json()


def test_a_rejected_row_prevents_a_pass_but_not_a_fail(audit_rows):
    rows = [*clean_votes(2000), {"prompt": "no replies"}]
    run = audit_rows(rows).run
    assert (run.verdict, run.headline) == ("incomplete", "Not settled: 1 row could not be read")
    assert audit_rows([row | {"winner": longer(row)} for row in rows[:-1]] + rows[-1:]).verdict == "fail"


def test_the_record_is_the_same_on_any_number_of_threads_and_blocks(demo_file, monkeypatch):
    import specaudit

    result = demo_file
    monkeypatch.setattr(framing, "FIRST_BLOCK_BYTES", 3000)
    monkeypatch.setattr(framing, "BLOCK_BYTES", 20_000)
    for threads in (1, 5):
        monkeypatch.setattr(work, "thread_count", lambda threads=threads: threads)
        assert specaudit.audit(result.inputs).run.to_json() == result.run.to_json()


def test_the_record_holds_no_annotator_name_and_no_passage(audit_rows):
    rows = clean_votes(100, judge="rater.one@example.org", shown_first="a", winner="a", email="x@example.org")
    rows += clean_votes(
        100, 1, judge="j7", shown_first="b", email="y@example.org", note="a long private remark " * 5
    )
    result = audit_rows(rows)
    record = result.run.to_json()
    assert list(result.run.dataset.judges) == ["annotator #1", "j7"]
    assert not any(text in record for text in ("example.org", "private remark", rows[0]["prompt"][:20]))
    assert "rater.one@example.org" in result.evidence.with_real_names(
        result.run.gates["order"].findings[0].detail
    )


@pytest.mark.parametrize("step", ["Reading", "Checking shortcuts", "Checking leakage"])
def test_the_progress_callback_can_cancel_any_step(audit_rows, step):
    def progress(name, done):
        if name.startswith(step):
            raise Cancelled

    with pytest.raises(Cancelled):
        audit_rows(clean_votes(10), progress=progress)


def test_progress_only_moves_forward(audit_rows):
    shares = []
    audit_rows(
        clean_votes(500, split="test") + clean_votes(500, 1), progress=lambda _, done: shares.append(done)
    )
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] <= 1


LIMITS = st.builds(
    "required: [{}]\ngates:\n  shortcuts:\n    limits:\n      longer_wins: {{min: "
    "{}}}\n      features: {{max: {}}}\n"
    "  order:\n    limits:\n      first_wins: {{max: {}}}\n  agreement:\n    limits:\n      alpha: "
    "{{min: {}}}\n".format,
    st.sampled_from(["order", "agreement, judges"]),
    *(
        st.integers(low, high).map(lambda percent: percent / 100)
        for low, high in ((20, 55), (45, 95), (45, 70), (5, 95))
    ),
)


@settings(max_examples=8)
@given(LIMITS)
def test_kept_figures_give_the_run_of_a_new_audit_under_any_limits(demo, demo_file, tmp_path_factory, limits):
    folder = tmp_path_factory.mktemp("figures")
    (policy := folder / "policy.yaml").write_text(f"name: other\nversion: 2\n{limits}")
    (folder / "figures.json").write_text(demo_file.figures.model_dump_json())
    fresh = specaudit.audit(demo[1] / "incoming/simulated-votes.jsonl", policy=policy).run
    assert specaudit.regrade(folder, policy) == demo_file.under(policy).run == fresh


@pytest.mark.parametrize(
    "change",
    [
        "gates: {leakage: {parameters: {similarity: 0.7}}}",
        "slices: {never: [source]}",
        "custom: {mine: {question: Any, sql: SELECT 1 AS pair}}",
    ],
)
def test_a_policy_that_changes_what_is_measured_needs_the_data(demo_file, tmp_path, change):
    (policy := tmp_path / "policy.yaml").write_text(f"name: other\nversion: 2\n{change}")
    with pytest.raises(specaudit.NeedsData, match="changes what is measured"):
        demo_file.under(policy)


def test_a_finding_counts_and_points_at_the_rows_of_its_evidence(demo_file):
    found = [(name, one) for name, gate in demo_file.run.gates.items() for one in gate.findings]
    assert len(found) > 5
    for name, finding in found:
        rows = demo_file.evidence.of_finding(name, finding)
        assert (finding.rows, finding.examples) == (len(rows), [pair.place for pair in rows[:3]])


def test_reports_inside_the_audited_folder_are_not_taken_for_data(tmp_path):
    write_jsonl(tmp_path / "votes.jsonl", clean_votes(20))
    assert specaudit.audit(tmp_path, out=tmp_path / "report").run == specaudit.audit(tmp_path).run


def test_a_pass_names_an_unpinned_figure_that_lies_beyond_its_limit(demo_file):
    gate = demo_file.figures.gates["order"]
    first, *_ = (one for one in gate.metrics if one.measure.name == "first_wins")

    def figures(name, pinned, bounds):
        overall = first.overall._replace(value=sum(bounds[:2]) / 2, bounds=bounds)
        measure = replace(first.measure, name=name, limit="first_wins", pinned=pinned)
        return first.model_copy(update={"measure": measure, "overall": overall, "groups": [], "intervals": 1})

    metrics = [
        figures("first_wins", True, (0.45, 0.55, 0.44, 0.56)),
        figures("other", False, (0.61, 0.7, 0.59, 0.72)),
    ]
    only = {"gates": {"order": gate.model_copy(update={"metrics": metrics, "tests": 2})}}
    found = (
        replace(demo_file, figures=demo_file.figures.model_copy(update=only)).under(None).run.gates["order"]
    )
    assert (found.status, [one.severity for one in found.findings]) == ("pass", ["note"])
    assert "But the reply shown first wins" in found.summary
    assert [row.is_for_signers for row in charts(found)[0].rows] == [True, True]
