"""From what kind of task it is, to the kind of reward source and the controls that it needs."""

from pathlib import Path
from typing import NamedTuple

from specaudit.errors import SpecauditError
from specaudit.spec.behavior.model import Spec
from specaudit.spec.parts import check_id
from specaudit.spec.problems import choose
from specaudit.spec.reward_checks import parse_definition
from specaudit.spec.yaml.writing import block
from specaudit.store.files import read_text, refuse_to_replace, write_file
from specaudit.workspace.folder import Workspace


class Proposal(NamedTuple):
    task: str
    kind: str
    controls: str
    source: str
    columns: str


QUESTIONS = {
    "checkable": "Can a program check the answer?",
    "listable": "Can you list what a good answer must hold or avoid?",
}
PROPOSALS = {
    "math": Proposal(
        "Checkable: a number or a formula",
        "a math verifier",
        "It needs one marked answer, gives no credit for hedging, and compares exactly. "
        "Ask for \\boxed{} in the prompt.",
        'kind: math\n# markers: ["Result:"]',
        "gold",
    ),
    "code": Proposal(
        "Checkable: code that must pass tests",
        "a code verifier",
        "Tests stay hidden, in a sandbox of their own. Use more of them than the prompt shows.",
        "kind: code\nseconds: 10\nmegabytes: 1024",
        "tests",
    ),
    "lean": Proposal(
        "Checkable: a formal proof",
        "a Lean verifier",
        "The statement is yours, and sorry and new axioms earn nothing. "
        "Check that each statement says what you mean.",
        "kind: lean\nseconds: 60",
        "statement",
    ),
    "constraints": Proposal(
        "Checkable: rules on the reply's form",
        "a constraint verifier",
        "Rules can be met by a reply that says nothing. Put them under a composite's `hard`, "
        "beside a reward for content.",
        "kind: constraints\nrules:\n  max_words: 50",
        "constraints, if they differ by prompt",
    ),
    "listable": Proposal(
        "Listable: what it must hold or avoid",
        "a rubric reward",
        "Check by program what you can, gate on the essentials, "
        "and add a pitfall for each hack that the audit finds.",
        "kind: rubric\ncolumn: rubric\nessential_gate: true\nendpoint: "
        "http://127.0.0.1:8080/v1\nmodel: your-judge\nitems:\n"
        "  - {criterion: Does not praise the user or itself., category: pitfall}",
        "rubric (a list of {criterion, category})",
    ),
    "preference": Proposal(
        "A matter of preference",
        "a reward model",
        "Gate its training pairs first. Score held-out pairs and the rows of `reward probes`, "
        "and train on it briefly.",
        "kind: model\nmodel: your-model@its-revision",
        "score",
    ),
}


def starting_reward(
    workspace: Workspace, name: str, task: str, spec: str, cites: list[str], evidence: str = ""
) -> str:
    if task not in PROPOSALS:
        raise SpecauditError(f"“{task[:40]}” is no kind of task", hint=choose(task, PROPOSALS))
    proposal, published = PROPOSALS[task], workspace.ledger().published("spec", spec)
    assert isinstance(published.content, Spec)
    clauses = published.content.by_id()
    role = "scores" if task == "preference" else "answers"
    head = block({"reward": name, "spec": published.name, **({"cites": cites} if cites else {})})
    citing = f"# The clauses that it measures, from: {', '.join(list(clauses)[:12])}\ncites: []\n" * (
        not cites
    )
    source = "".join(f"  {line}\n" for line in proposal.source.splitlines())
    return (
        f"# yaml-language-server: $schema=../schemas/reward.schema.json\n{head}{citing}"
        f"# {proposal.controls}\nsource:\n{source}evidence:\n"
        f"  # Replies from the policy, with the columns prompt, response, correct and {proposal.columns}.\n"
        f"  {block({role: evidence or f'{role}.jsonl'})}"
        "  # Keep a gold measure that the policy never trains on, "
        "and add the log after a run:\n  # log: log.jsonl\n"
    )


def new_reward(
    workspace: Workspace, name: str, task: str, spec: str, cites: list[str] | None = None, evidence: str = ""
) -> Path:
    """Write a definition to edit. `task` is one of `PROPOSALS`."""
    check_id(name)
    refuse_to_replace(path := reward_path(workspace, name), overwrite=False)
    write_file(path, starting_reward(workspace, name, task, spec, cites or [], evidence).encode())
    return path


def reward_path(workspace: Workspace, name: str) -> Path:
    return workspace.root / "rewards" / f"{name}.yaml"


def save_reward(workspace: Workspace, text: str, opened: dict[Path, str]) -> Path:
    """Under its id. It replaces a file only if that is still as it was `opened`."""
    check_id(name := parse_definition(text, "the definition").reward)
    if (path := reward_path(workspace, name)).exists() and read_text(path, "reward") != opened.get(path):
        raise SpecauditError(
            "another reward has this id, or its file has changed",
            place=str(path),
            hint="Open that one, or choose another id.",
        )
    write_file(path, text.encode())
    opened[path] = text
    return path
