"""The math verifier, beside math-verify where that is installed, and the audit of a large log."""

import json
from importlib import import_module
from importlib.util import find_spec

import duckdb

import specaudit
from timing import call, command, heading, processes

LOG = """SELECT range // 4096 AS step, hash(range) % 1000000 AS prompt_id, step / 1000 + random() AS reward,
    if(step % 25 = 0, (random() < 0.6 - abs(step - 600) / 3000)::INT, NULL) AS gold FROM range(4096000)"""


def main(options, scratch):
    heading("Rewards")
    solutions = options.data / "gsm8k-solutions/example_model_solutions.jsonl"
    cases = [
        (one["solution"], row["ground_truth"].split("A: ")[-1])
        for row in map(json.loads, solutions.read_text().splitlines())
        for one in row.values()
        if isinstance(one, dict)
    ]
    reward = specaudit.load_reward("math")
    call(
        f"The math verifier, {len(cases):,} answers",
        lambda: [reward.score(one, gold=gold) for one, gold in cases],
        3,
    )
    if find_spec("math_verify"):
        other = import_module("math_verify")
        call(
            "math-verify",
            lambda: [other.verify(other.parse(gold), other.parse(one)) for one, gold in cases],
            3,
        )
    for suffix in ("jsonl", "csv", "parquet"):
        duckdb.sql(f"COPY ({LOG}) TO '{scratch}/log.{suffix}'")
        line = command("reward", "audit", "--log", scratch / f"log.{suffix}")
        processes({f"`reward audit --log`, 4,096,000 scores, {suffix}": line}, options.runs, memory=False)
