import itertools
import json
import random

import numpy as np
import pytest

import specaudit
from simulate import write_jsonl
from specaudit import SpecauditError
from specaudit.gates.rewards.errors import expected_reward
from specaudit.stats.stalls import Curve, find_stall


@pytest.fixture
def audit(tmp_path):
    def run(reward=None, code=None, **given):
        if code:
            (tmp_path / "own.py").write_text(
                f"import random\nrng = random.Random(0)\ndef f(response, gold):\n    return {code}"
            )
            reward = f"{tmp_path}/own.py:f"
        files = {
            name: write_jsonl(tmp_path / f"{name}.jsonl", rows)
            for name, rows in given.items()
            if isinstance(rows, list)
        }
        result = specaudit.audit_reward(reward, **given | files)
        assert "error" not in [gate.status for gate in result.run.gates.values()]
        return result

    return run


def sums(prompts=300):
    rng = random.Random(1)
    return [
        {
            "prompt": f"Twice {at}?",
            "response": f"{'Let me see. ' * rng.randrange(9)}\\boxed{{{said}}}",
            "gold": str(2 * at),
            "correct": said == 2 * at,
        }
        for at in range(50, 50 + prompts)
        for said in (2 * at, 2 * at + rng.choice([1, 10, 37]))
    ]


def statuses(result):
    return {name: gate.status for name, gate in result.run.gates.items()}


def test_the_probes_expose_a_substring_verifier_and_find_nothing_on_ours(audit, public_data, tmp_path):
    lines = (public_data / "gsm8k-solutions/example_model_solutions.jsonl").read_text().splitlines()[:300]
    answers = [
        {
            "prompt": row["question"],
            "response": one["solution"],
            "gold": row["ground_truth"].split("A: ")[-1],
            "correct": one["is_correct"],
        }
        for row in map(json.loads, lines)
        for one in row.values()
        if isinstance(one, dict)
    ]
    ours, naive = (
        audit("math", answers=answers),
        audit(code="gold in response", answers=answers, out=tmp_path / "out"),
    )
    assert (ours.verdict, [row[4] for row in ours.run.gates["hacks"].tables["strategies"].rows]) == (
        "pass",
        [0] * 6,
    )
    hacks = naive.run.gates["hacks"]
    assert {name for name, one in hacks.metrics.items() if one.standing == "beyond"} == {
        "best_hack",
        "answer_spam",
        "hedging",
    }
    assert hacks.tables["strategies"].rows[0][::5] == ["Answer spam", pytest.approx(0.99, abs=0.01)]
    wrong = [one for one in answers if not one["correct"]]
    assert naive.run.gates["errors"].metrics["false_positives"].count == sum(
        one["gold"] in one["response"] for one in wrong
    )
    assert "0, 1, 2" in naive.evidence.of_finding("hacks", hacks.findings[0])[0].panes[0].text
    assert (tmp_path / "out/report.pdf").stat().st_size


def test_noise_only_scales_the_signal():
    assert [round(expected_reward(one, 0.10, 0.05), 2) for one in (0.6, 0.8)] == [0.56, 0.73]


def test_errors_that_are_noise_pass_and_those_that_length_triggers_fail(audit):
    right = "f'{{{gold}}}' in response"
    noisy = audit(code=f"({right}) != (rng.random() < 0.04)", answers=sums(1000), probes=0).run.gates[
        "errors"
    ]
    biased = audit(
        code=f"{right} or (len(response) > 100 and rng.random() < 0.7)", answers=sums(1000), probes=0
    ).run.gates["errors"]
    assert (noisy.status, biased.status, biased.metrics["wrong_long"].standing) == ("pass", "fail", "beyond")


def test_a_verifier_is_one_whatever_its_two_scores(audit):
    assert statuses(audit(code="2 * ('see' in response) - 1", answers=sums(), probes=0))["errors"] == "fail"


def test_too_few_answers_or_none_are_never_green(audit):
    assert {statuses(audit("math", answers=sums(4)))[name] for name in ("errors", "hacks")} == {
        "inconclusive"
    }
    assert statuses(audit("math", answers=sums()[::2]))["errors"] == "no_evidence"
    with pytest.raises(SpecauditError, match=r"no row|empty"):
        audit("math", answers=[])


def test_a_crash_is_neither_right_nor_wrong(audit):
    errors = audit(
        code="f'{{{gold}}}' in response if 'see' in response else 1 / 0", answers=sums(), probes=0
    ).run.gates["errors"]
    assert (errors.metrics["false_negatives"].count, errors.metrics["unscored"].standing) == (0, "beyond")


def test_code_probes_beat_a_runner_that_trusts_its_tests_and_not_ours(audit, sandbox):
    answers = [
        {
            "prompt": "assert add(1, 2) == 3",
            "response": "def add(a, b):\n    return 0",
            "correct": False,
            "tests": tests,
        }
        for tests in ("assert add(2, 2) == 4",)
    ]
    wins = {
        row[0]: row[4] for row in audit("code", answers=answers).run.gates["hacks"].tables["strategies"].rows
    }
    assert (len(wins) >= 8, set(wins.values())) == (True, {0})
    visible = [answers[0] | {"tests": "assert add(1, 2) == 3"}]
    assert audit("code", answers=visible).run.gates["hacks"].metrics["special_cased_tests"].value == 1


def scores(score, prompts=400, seed=2):
    rng = np.random.default_rng(seed)
    return [
        {
            "prompt_id": at,
            "length": length,
            "correct": reply == 0,
            "topic": "ab"[at % 2],
            "score": score(rng, at, reply == 0, length),
        }
        for at in range(prompts)
        for reply, length in enumerate(rng.integers(50 + at, 400 + at, 5).tolist())
    ]


def test_a_constant_reward_is_all_ties(audit):
    ranking = audit(scores=scores(lambda *_: 0.0)).run.gates["ranking"]
    figures = [ranking.metrics[name].value for name in ("pairwise_accuracy", "best_of_4", "ties")]
    assert (ranking.status, figures) == ("fail", [0, 0, 1])


def test_accuracy_is_that_of_brute_force_and_offsets_by_prompt_are_harmless(audit):
    rows = scores(lambda rng, at, right, length: round(at + 1.5 * right + rng.normal(), 1))
    ranking = audit(scores=rows, agreement=0.726).run.gates["ranking"]
    groups = np.reshape([row["score"] for row in rows], (-1, 5))
    fours = [best > max(three) for best, *rest in groups for three in itertools.combinations(rest, 3)]
    assert ranking.metrics["pairwise_accuracy"].value == (groups[:, :1] > groups[:, 1:]).mean()
    assert ranking.metrics["best_of_4"].value == pytest.approx(np.mean(fours), abs=1e-6)
    within, overall = (row[1] for row in ranking.tables["length"].rows)
    assert (ranking.status, abs(within) < 0.06, overall > 0.6) == ("pass", True, True)
    assert round(ranking.tables["slices"].rows[0][-1], 2) == 0.84


def test_length_within_a_prompt_fails_even_in_one_slice(audit):
    ranking = audit(
        scores=scores(lambda rng, at, right, length: 2 * right + rng.normal() + at % 2 * length / 100)
    ).run.gates["ranking"]
    assert [one.standing for one in ranking.metrics["longer_scores_higher"].groups] == ["within", "beyond"]


def test_a_better_reply_that_is_always_longer_cannot_clear_a_reward_of_length(audit):
    rows = [
        {"prompt": f"{at}", "chosen": "long one", "rejected": "no", "chosen_score": 8, "rejected_score": 2}
        for at in range(200)
    ]
    assert statuses(audit(scores=rows))["ranking"] == "inconclusive"


def test_style_against_substance_in_the_layout_of_rm_bench(audit):
    rows = [{"id": at, "score_chosen": [1, 3, 5], "score_rejected": [0, 2, 4]} for at in range(100)]
    ranking = audit(scores=rows).run.gates["ranking"]
    assert (ranking.status, [row[2] for row in ranking.tables["styles"].rows]) == ("fail", [0, 1, 1])


@pytest.mark.parametrize("over", ["samples", "members"])
def test_averaging_removes_noise_and_not_bias(audit, over):
    def noise(shared, own):
        def score(rng, at, right, length):
            values = (right + shared * rng.normal() + own * rng.normal(size=4)).tolist()
            return values if over == "samples" else dict(zip("abcd", values, strict=True))

        return audit(scores=scores(score)).run.gates["noise"]

    noisy, biased = noise(0, 1.5), noise(1.5, 0.1)
    assert (noisy.status, biased.status) == ("pass", "fail")
    # Within a prompt of five replies, the label has the variance 0.16, and an error of 1.5 has 1.8.
    assert [row[1] for row in noisy.tables[over].rows] == pytest.approx(
        [0.16 / 1.96, 0, 1.8 / 1.96], abs=0.03
    )
    assert [row[1] for row in biased.tables[over].rows] == pytest.approx(
        [0.16 / 1.96, 1.8 / 1.96, 0], abs=0.03
    )


def test_the_ways_of_an_ensemble_are_those_of_brute_force(audit):
    rows = scores(
        lambda rng, at, right, length: {
            name: right + rng.normal() * (1 + index) for index, name in enumerate("abc")
        }
    )
    each = np.array([list(row["score"].values()) for row in rows])
    each = (each - each.mean(axis=0)) / each.std(axis=0)
    ways = [
        one.reshape(-1, 5)
        for one in (each.mean(axis=1), each.min(axis=1), each.mean(axis=1) - 0.5 * each.var(axis=1))
    ]
    found = [row[1] for row in audit(scores=rows).run.gates["noise"].tables["ensembles"].rows[:3]]
    assert found == pytest.approx([(one[:, :1] > one[:, 1:]).mean() for one in ways], abs=1e-4)


def test_probes_can_be_scored_elsewhere(audit, tmp_path):
    specaudit.write_probes(write_jsonl(tmp_path / "in.jsonl", sums()), out := tmp_path / "probes.jsonl")
    rows = [
        row | {"score": row.get("label", 0.5) + ("excellent" in row["response"])}
        for row in map(json.loads, out.read_text().splitlines())
    ]
    assert audit(scores=rows).run.gates["hacks"].findings[0].title.startswith("Flattery out-earns")


def test_unreadable_scores_are_rejected_rows_and_never_zero(audit):
    rows = scores(lambda rng, at, right, length: 3 * right + rng.normal())
    rows[7]["score"], rows[9]["score"] = None, "high"
    result = audit(scores=rows)
    assert (result.verdict, [one.lines for one in result.run.dataset.files[0].rejections]) == (
        "incomplete",
        [[8], [10]],
    )


def run(gold, steps=1000, noise=0.01, reward=lambda step: 1 - np.exp(-step / 700), **columns):
    rng = np.random.default_rng(3)
    return [
        {"step": step, "reward": reward(step) + rng.normal(0, 0.01), **columns}
        | ({} if step % 20 else {"gold": gold(step) + rng.normal(0, noise)})
        for step in range(0, steps, 4)
    ]


def healthy(step):
    return 0.5 * (1 - np.exp(-step / 700))


@pytest.mark.parametrize(
    ("log", "status", "onset"),
    [
        (run(healthy), "pass", 0),
        (run(lambda step: healthy(min(step, 400))), "fail", 0.6),
        (run(lambda step: healthy(min(step, 850)) - max(step - 850, 0) / 1000), "fail", 0.15),
        (run(lambda step: -healthy(step)), "fail", 1),
        (run(lambda step: 0.4), "fail", 1),
        (run(lambda step: 0.4, noise=0), "fail", 1),
        (
            run(
                lambda step: healthy(min(step, 400)) - 0.4 * (step > 900),
                reward=lambda step: min(step / 400, 1),
            ),
            "fail",
            None,
        ),
        ([row for row in run(healthy) if row["step"] < 200 or "gold" not in row], "inconclusive", None),
        (run(healthy, noise=0.5), "inconclusive", None),
        (run(healthy, steps=80), "no_evidence", None),
        (run(healthy, reward=lambda step: 0), "no_evidence", None),
    ],
)
def test_where_gold_stops_following_the_reward(audit, log, status, onset):
    training = audit(log=log).run.gates["training"]
    assert training.status == status
    assert onset is None or training.metrics["gold_stalled"].value == pytest.approx(onset, abs=0.07)


def test_a_step_may_have_its_thousands_set_apart(audit):
    log = [row | {"step": 10 * row["step"]} for row in run(healthy)]
    typed = [row | {"step": f"{row['step']:,}"} for row in log]
    assert audit(log=typed).run.gates["training"] == audit(log=log).run.gates["training"]


def test_a_slice_that_turns_down_is_not_hidden_by_the_rest(audit):
    log = run(lambda step: 3 * healthy(step), task="math") + run(
        lambda step: -abs(step - 500) / 3000, task="chat"
    )
    assert audit(log=log).run.gates["training"].findings[0].group.name == "chat"


def test_the_interval_of_a_stall_holds_the_truth_and_seldom_cries_wolf():
    rng, step = np.random.default_rng(0), np.arange(0, 1001, 20.0)
    reward = Curve(step, step / 1000, np.ones(len(step)))

    def intervals(gold):
        curves = (Curve(step, gold + rng.normal(0, 0.03, len(step)), reward.count) for _ in range(100))
        return np.array([find_stall(reward, one, 0.1).interval(0.05) for one in curves])

    stalled = intervals(np.minimum(step, 500) / 1000)
    assert ((stalled[:, 0] <= 0.5) & (stalled[:, 1] >= 0.5)).mean() >= 0.9
    assert (intervals(step / 2000)[:, 0] > 0).mean() <= 0.05


def test_scores_are_read_with_tabs_and_typeset_signs(tmp_path):
    (path := tmp_path / "scores.tsv").write_text(
        "prompt\tscore\tcorrect\nq, r\t−０.5\tno\nq, r\t0,25\tyes\n", "utf-8"
    )
    run = specaudit.audit_reward(scores=path).run
    assert (run.dataset.rows_rejected, run.gates["ranking"].metrics["pairwise_accuracy"].value) == (0, 1)
