import json
import xml.etree.ElementTree as ET

import pytest

import specaudit
from labelling import label, opened, prompts
from reading import outcomes
from servers import shown
from simulate import by_group
from specaudit import Answer


def closed(found, **options):
    made = found.close(**options)
    return specaudit.run_dataset(found.workspace, made.digest)[1]


def test_closing_gives_a_dataset_that_passes_traceability_and_keeps_checks_apart(workspace):
    found = opened(
        workspace, people="seats: 2, overlap: 50%, qualification: 4, checks: 10%", more="gold: ../gold.jsonl"
    )
    label(found.desk("Kim Vale"))
    with pytest.raises(specaudit.SpecauditError, match="tasks still wait"):
        found.close()
    label(found.desk("Ash Reed"))
    result = closed(found)
    gates = result.run.gates
    assert (gates["traceability"].status, result.run.dataset.comparisons) == ("pass", 60)
    assert all(winner == first for first, _, winner in outcomes(result.browse()))
    assert (gates["agreement"].metrics["alpha"].n, gates["agreement"].metrics["hidden_checks"].value) == (
        30,
        1,
    )
    assert (gates["order"].metrics["flip_rate"].count, gates["order"].metrics["flip_rate"].n) == (0, 4)
    assert not any(b"Kim" in path.read_bytes() for path in workspace.root.rglob("*") if path.is_file())
    assert "round" in {
        node.kind for node in specaudit.Snapshot(workspace).built_on("dataset:first").nodes.values()
    }
    assert specaudit.review(workspace, "first").covers_sources
    with pytest.raises(specaudit.SpecauditError, match="was closed as first@1"):
        found.desk("Kim Vale")


def test_a_correction_is_a_new_judgment_and_scores_follow_their_reply(workspace):
    desk = (found := opened(workspace)).desk("Kim Vale")
    with pytest.raises(specaudit.SpecauditError, match="before consent"):
        desk.vote(0, Answer(choice="a"))
    desk.consent()
    first = desk.vote(0, Answer(choice="a"))
    second = found.desk("kim vale").vote(
        0, Answer(choice="b", strength=2, scores=[{"accuracy": 1}, {"accuracy": 5}], rationale="Right")
    )
    desk.vote(1, Answer(choice="skip"))
    assert (
        second.corrects,
        sum(path.read_text().count('"vote"') for path in found.folder.glob("*.jsonl")),
    ) == (first.id, 3)
    found.close(unfinished=True)
    (row,) = map(
        json.loads,
        specaudit.export_dataset(workspace, "first", workspace.root / "v.jsonl")[0]
        .path.read_text()
        .splitlines(),
    )
    assert (row[f"response_{row['winner']}"], row[f"aspects_{row['winner']}.accuracy"]) == (
        desk.pack.tasks[0].replies[1],
        5,
    )
    assert (row["strength"], row["rationale"], row["shown_first"] != row["winner"]) == (2, "Right", True)


def test_a_ranking_of_three_gives_its_pairs(workspace):
    generators = (
        "["
        + ", ".join(
            f"{{name: m{one}, column: {one}, settings: s}}" for one in ("response_a", "response_b", "third")
        )
        + "]"
    )
    found = opened(
        workspace,
        [row | {"third": f"{row['id']} third"} for row in prompts(9)],
        generators=generators,
        more="replies: 3",
    )
    (desk := found.desk("Kim Vale")).consent()
    with pytest.raises(specaudit.SpecauditError, match="needs a rank for each"):
        desk.vote(0, Answer(choice="a"))
    label(desk)
    assert [winner == first for first, _, winner in outcomes(closed(found).browse())] == [True] * 27


def test_whoever_fails_the_qualification_gets_no_more_and_frees_the_seat(workspace):
    found = opened(workspace, people="qualification: 5", more="gold: ../gold.jsonl")
    failed = label(found.desk("Ash Reed"), accuracy=0)
    assert (len(failed.votes), failed.barred) == (5, "the qualification was not passed: 0 of 5 were right")
    label(found.desk("Kim Vale"))
    assert list(closed(found).run.dataset.judges) == [specaudit.pseudonym(workspace, "Kim Vale")]


def test_a_pack_holds_no_origin_or_answer_and_its_votes_merge_once(workspace, tmp_path):
    found = opened(workspace, people="seats: 2, qualification: 3", more="gold: ../gold.jsonl")
    (path,) = found.pack("Kim Vale", tmp_path / "away/kim.pack")
    assert not any(
        word in json.dumps(json.loads(path.read_text())["tasks"])
        for word in ("model-", "gold", "check", "qualif", "known", "topic", '"q1"', "t=1")
    )
    label(specaudit.open_pack(path), most=10)
    votes = path.with_suffix(".votes")
    assert found.merge(votes) == "Merged 10 votes."
    desk = label(specaudit.open_pack(path))
    assert found.merge(votes).startswith(f"Merged {len(desk.votes) - 10} votes. Passed over")
    assert (found.merge(votes)[:14], found.status().seats[0].done) == ("Merged 0 votes", len(desk.pack.tasks))
    theirs = found.desk("Ash Reed").pack.tasks[5].id
    votes.write_text(votes.read_text().replace(desk.pack.tasks[5].id, theirs))
    with pytest.raises(specaudit.SpecauditError, match=r"kim\.votes:7: this task was not given"):
        found.merge(votes)
    with pytest.raises(specaudit.SpecauditError, match="not a vote of the round first@2"):
        opened(workspace).merge(votes)


def test_two_branches_label_and_merge_without_conflict(team):
    found = opened(team.workspace, people="seats: 2")
    found.desk("Kim Vale"), found.desk("Ash Reed")
    start = team.commit()
    label(found.desk("Kim Vale"))
    first = team.commit()
    team.git("checkout", "-b", "other", start)
    label(found.desk("Ash Reed"))
    team.commit()
    team.git("merge", first, "-m", "Both")
    assert found.status().headline == "Ready to close"


def test_tasks_go_to_label_studio_and_come_back(workspace, tmp_path):
    found = opened(workspace, people="repeats: 0")
    path, setup = found.pack("Kim Vale", tmp_path / "tasks.json")
    choices = [one.get("value") for one in ET.parse(setup).iter("Choice")]
    tasks = json.loads(path.read_text())
    assert {one.get("value")[1:] for one in ET.parse(setup).iter("Text")} <= set(tasks[0]["data"])

    def export(*said):
        for task, choice in zip(tasks, said, strict=False):
            task["annotations"] = [
                {
                    "completed_by": 1,
                    "lead_time": 9,
                    "result": [{"from_name": "preference", "value": {"choices": [choice]}}],
                }
            ]
        path.write_text(json.dumps(tasks))
        return path

    with pytest.raises(specaudit.SpecauditError, match="no consent"):
        found.merge(export(*choices))
    assert found.merge(path, consented=True).startswith("Merged 6 votes.")
    assert found.merge(export("Tie")).startswith("Merged 1 vote.")
    votes = found.desk("Kim Vale").votes
    assert [votes[task.id].answer.choice for task in found.desk("Kim Vale").pack.tasks[:6]] == [
        "tie",
        "b",
        "tie",
        "both_bad",
        "abstain",
        "escalate",
    ]


def test_routing_keeps_a_random_share_which_finds_the_blind_spot(workspace, server):
    rows = prompts(300)
    about = {row["response_a"]: row for row in rows}

    def judge(request):
        first, second = shown(request)
        row = about.get(first) or about[second]
        at = int(row["id"][1:])
        return (
            "[[ABSTAIN]]"
            if at % 50 == 1
            else "[[A]]"
            if at % 10 == 2
            else f"[[{'AB'[(first < second) == (row['topic'] == 'z')]}]]"
        )

    server.answer = judge
    found = opened(workspace, rows, "seats: 2, share: 0", "routing: {random: 50%, high_risk: {risk: high}}")
    with pytest.raises(specaudit.SpecauditError, match="have an AI judge label"):
        found.route(10)
    assert found.judge(specaudit.Endpoint(server.url, "model")).run().done == 300
    assert {one.standing for one in found.status().route} == {"unmeasured"}
    assert "Beyond the budget" in found.route(40)
    found.route(120)
    desks = [label(found.desk(name, expert=name == "Dr Lin")) for name in ("Kim Vale", "Ash Reed", "Dr Lin")]
    assert [len(desk.votes) for desk in desks] == [77, 77, 6]
    status = found.status()
    assert status.headline == "The AI judge is confidently wrong in topic: z, where no person looks"
    assert [
        (one.slice, one.wrong == one.checked) for one in status.route if one.wrong and one.slice != "All"
    ] == [("topic: z", True)]
    run = closed(found, unfinished=True).run
    assert by_group(run.gates["judges"].metrics["panel_agreement"])["z"].standing == "beyond"
    assert (run.gates["traceability"].status, "route" in run.dataset.slices) == ("pass", False)


def test_an_adjudication_keeps_the_votes_and_can_become_an_example(workspace):
    found = opened(workspace, prompts(4), "seats: 2, overlap: 100%, repeats: 0")
    (first := found.desk("Kim Vale")).consent()
    first.vote(0, Answer(choice="escalate", rationale="Gory"))
    label(first)
    assert len(label(found.desk("Ash Reed"), accuracy=0).votes) == 3
    raised, split, *_ = found.disputes()
    assert (raised.why, raised.vote_cells()[0][3:], split.why) == (
        "Escalated",
        ["Escalated", "Gory"],
        "People disagree",
    )
    with pytest.raises(specaudit.SpecauditError, match="1 escalated pair and 3 contested pairs still"):
        found.close()
    with pytest.raises(specaudit.SpecauditError, match="escalated as harmful"):
        found.make_example(raised.id)
    with pytest.raises(specaudit.SpecauditError, match="its reason and its cause"):
        found.adjudicate(split.id, "a", name="Lead", reason="So", cause=None)
    found.adjudicate(raised.id, "remove", name="Lead", reason="Harmful", cause=None)
    for winner in "ab":
        found.adjudicate(split.id, winner, name="Lead", reason="B cites the policy", cause="ambiguity")
    path, name = found.make_example(split.id)
    example = specaudit.open_draft(path).edition.as_rubric().examples[-1]
    assert (example.id, example.kind, example.expect, example.b.text, example.why) == (
        name,
        "boundary",
        "b",
        split.pair.b,
        "B cites the policy",
    )
    for winner in "ab":
        found.adjudicate(split.id, winner, name="Lead", reason="On second thoughts", cause="ambiguity")
        assert found.make_example(split.id) == (path, name)
        assert specaudit.load(path).as_rubric().examples[-1].expect == winner
    assert "1 pair removed by an adjudicator" in found.close(unfinished=True).message
    traced = specaudit.trace_pair(workspace, "first", f"id={split.id}")
    assert (traced.label, sorted(vote.judge_kind for vote in traced.votes)) == (
        "b",
        ["adjudication", "human", "human"],
    )


def test_an_auditor_relabels_a_sample_blind(team):
    team.add(
        [
            row | {"winner": "ab"[(row["response_a"] > row["response_b"]) != (at < 10)]}
            for at, row in enumerate(prompts(40))
        ]
    )
    found = specaudit.relabel(team.workspace, "data", size=99)
    label(found.desk("Robin Vale"))
    assert found.status().headline.startswith(
        "The blind labels match the dataset's on 30 of 40 pairs (95% interval 59%"
    )


def test_withdrawing_erases_a_rounds_votes_and_retention_is_watched(team):
    found = opened(team.workspace, people="seats: 2")
    desks = [label(found.desk(name)) for name in ("Kim Vale", "Ash Reed")]
    specaudit.plan_withdrawal(team.workspace, "Kim Vale").carry_out(team.keys["lead"])
    assert [one.annotator for one in found.status().seats] == [None, desks[1].pack.annotator]
    with pytest.raises(specaudit.SpecauditError, match="has withdrawn"):
        found.desk("Kim Vale")
    late = team.forge(found.record, people=found.record.people.model_copy(update={"retention": "2020-01-01"}))
    found.folder.rename(team.workspace.round_folder(late))
    assert (
        "were to be kept only until 2020-01-01"
        in specaudit.attention(specaudit.Snapshot(team.workspace))[0].title
    )


def test_a_repeat_gives_nobody_a_second_say(workspace):
    found = opened(workspace, prompts(20), "seats: 2, overlap: 100%, repeats: 20%")
    label(found.desk("Kim Vale"))
    label(found.desk("Ash Reed"), accuracy=0)
    run = closed(found, unfinished=True).run
    assert run.dataset.judgments > 40
    assert (run.dataset.labels["none"], run.gates["order"].metrics["flip_rate"].n > 0) == (20, True)


def test_slips_take_no_seat_open_no_second_round_and_route_nothing_away(workspace):
    with pytest.raises(specaudit.SpecauditError, match=r"(?s)no prompt has that risk.*high"):
        opened(workspace, more="routing: {high_risk: {risk: [hihg]}}")
    (found := opened(workspace)).desk("Kim Vael")
    assert opened(workspace).record == found.record
    found.release("Kim Vael")
    label(found.desk("Kim Vale"), most=1)
    with pytest.raises(specaudit.SpecauditError, match="keeps the seat"):
        found.release("Kim Vale")
