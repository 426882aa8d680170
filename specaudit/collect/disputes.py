"""The pairs that an adjudicator should see, and what a rubric can learn from one."""

from statistics import median_low
from typing import Any, NamedTuple

from specaudit.collect.board import DECIDED, Board, plurality
from specaudit.collect.events import CAUSES, Ruling
from specaudit.errors import SpecauditError
from specaudit.judging.judge import Pair, Vote
from specaudit.spec.rubric.model import DECISION_NAMES, Rubric

WHY = ("Escalated", "People disagree", "AI and people disagree")
VOTE_HEADER = ["Judge", "Kind", "Shown first", "Vote", "Rationale"]
_SAID = DECISION_NAMES | {"unparsed": "Unparsed", "escalate": "Escalated", "remove": "Removed"}


class Dispute(NamedTuple):
    id: str
    why: str
    pair: Pair
    votes: list[Vote]
    ruling: Ruling | None

    @property
    def decision(self) -> str:
        if not self.ruling:
            return ""
        cause = f" ({CAUSES[self.ruling.cause].lower()})" if self.ruling.cause else ""
        return f"{_SAID[self.ruling.winner]}{cause}: {self.ruling.reason}"

    def vote_cells(self) -> list[list[str]]:
        return [
            [
                vote["judge"] + " (repeat)" * (vote.get("route") == "repeat"),
                vote["judge_kind"].title(),
                vote.get("shown_first", "").upper(),
                _SAID[vote["winner"]],
                vote.get("rationale", ""),
            ]
            for vote in self.votes
        ]


def disputes(board: Board) -> list[Dispute]:
    """Those with no ruling first, and of them the escalated."""
    found = []
    for at, item in enumerate(board.items):
        raised = [
            {
                "judge": one.annotator,
                "judge_kind": "human",
                "winner": "escalate",
                "rationale": one.answer.rationale,
            }
            for one in board.escalated.get(at, ())
        ]
        for sides in item.sides() if not item.probe else ():
            people, judged = (votes.get(item.pair_id(*sides), []) for votes in (board.people, board.judged))
            name = item.pair_id(*sides)
            differ = len({vote["winner"] for vote in people if vote["winner"] in DECIDED}) > 1
            labels = {plurality(people), plurality(judged)}
            holds = [bool(raised), differ, None not in labels and len(labels) > 1]
            if any(holds) or name in board.rulings:
                why = WHY[holds.index(True)] if any(holds) else "It was adjudicated"
                found.append(
                    Dispute(
                        name, why, item.pair(*sides), [*raised, *people, *judged], board.rulings.get(name)
                    )
                )
    return sorted(found, key=lambda one: (one.ruling is not None, one.why != WHY[0], one.why != WHY[1]))


def as_example(dispute: Dispute, rubric: Rubric, name: str) -> dict[str, Any]:
    """Its scores are the middle ones that people gave."""
    checks, ruling, prompt = {one.id for one in rubric.checks()}, dispute.ruling, dispute.pair.prompt
    replies = {}
    for side, text in (("a", dispute.pair.a), ("b", dispute.pair.b)):
        given = [vote.get(f"aspects_{side}", {}) for vote in dispute.votes]
        middle = {
            one: median_low(found)
            for one in rubric.by_id()
            if (found := [marks[one] for marks in given if one in marks])
        }
        scores = {
            one: ["fail", "pass"][bool(mark)] if one in checks else int(mark) if mark == int(mark) else mark
            for one, mark in middle.items()
        }
        replies[side] = {"text": text} | ({"scores": scores} if scores else {})
    asked = (
        prompt[0]["content"]
        if len(prompt) == 1
        else "\n\n".join(f"{one['role'].title()}: {one['content']}" for one in prompt)
    )
    if not (expect := ruling.winner if ruling else plurality(dispute.votes)):
        raise SpecauditError("the votes give no outcome for the example", hint="Record a decision first.")
    example = {
        "id": name,
        "title": f"Contested in a round: {dispute.id}",
        "kind": "boundary",
        "prompt": asked,
        **replies,
        "expect": expect,
    }
    return example | ({"why": ruling.reason} if ruling else {})
