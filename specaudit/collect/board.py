"""Where a round stands: all its events, read against its material."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple, TypeVar

from specaudit.collect.desk import standing
from specaudit.collect.events import Cast, Consent, Event, Judged, Routed, Ruling, Seated
from specaudit.collect.material import EXPERT_SEAT, Material, Task
from specaudit.judging.judge import Vote
from specaudit.spec.rounds import RoundEntry

Sort = TypeVar("Sort", Seated, Consent, Cast, Routed, Ruling, Judged)
DECIDED = ("a", "b", "tie", "both_bad")


class Seat(NamedTuple):
    number: int
    annotator: str | None
    tasks: int
    done: int
    checks: int
    checks_right: int
    consented: bool
    barred: bool

    @property
    def name(self) -> str:
        return "Expert" if self.number == EXPERT_SEAT else f"Seat {self.number}"


def plurality(votes: Iterable[Vote]) -> str | None:
    """Each judge has one say, however many times they voted."""
    decided, totals = [one for one in votes if one["winner"] in DECIDED], Counter[str]()
    times = Counter(one["judge"] for one in decided)
    for one in decided:
        totals[one["winner"]] += math.lcm(*times.values()) // times[one["judge"]]
    (first, most), (_, second) = [*totals.most_common(2), (None, 0), (None, 0)][:2]
    return first if most > second else None


class Board:
    def __init__(self, record: RoundEntry, material: Material, events: Iterable[Event]) -> None:
        self.record, self.items = record, material.items
        self.events = sorted(
            {one.id: one for one in events if one.round == record.digest}.values(), key=lambda one: one.time
        )
        self.tasks = {
            task.id: task
            for task in (*material.tasks, *(task for one in self.all(Routed) for task in one.tasks))
        }
        self.seated = {one.annotator: one.seat for one in reversed(self.all(Seated))}
        self.answers: dict[str, dict[str, Cast]] = defaultdict(dict)
        """By annotator and task."""
        for cast in standing(self.all(Cast)):
            if cast.task in self.tasks and not cast.answer.fault(len(self.tasks[cast.task].order)):
                self.answers[cast.annotator][cast.task] = cast
        self.rulings = {one.pair: one for one in standing(self.all(Ruling))}
        self.judged: dict[str, list[Vote]] = defaultdict(list)
        for one in self.all(Judged):
            self.judged[one.pair] += one.votes

    def all(self, sort: type[Sort]) -> list[Sort]:
        return [one for one in self.events if isinstance(one, sort)]

    @cached_property
    def escalated(self) -> dict[int, list[Cast]]:
        found = defaultdict(list)
        for cast in (
            one for own in self.answers.values() for one in own.values() if one.answer.choice == "escalate"
        ):
            found[self.tasks[cast.task].item].append(cast)
        return dict(found)

    @cached_property
    def _queues(self) -> dict[int, list[Task]]:
        queues = defaultdict(list)
        for task in self.tasks.values():
            queues[task.seat].append(task)
        return queues

    def queue(self, seat: int, annotator: str | None = None) -> list[Task]:
        """What someone has escalated is shown to nobody else."""
        done = self.answers.get(annotator or "", {})
        return [
            task for task in self._queues.get(seat, ()) if task.item not in self.escalated or task.id in done
        ]

    def _is_right(self, cast: Cast) -> bool:
        task = self.tasks[cast.task]
        return cast.answer.outcome(task.order.index(0), task.order.index(1)) == self.items[task.item].known

    @cached_property
    def _tests(self) -> dict[int, list[Task]]:
        return {
            seat: [task for task in queue if task.purpose == "qualification"]
            for seat, queue in self._queues.items()
        }

    def barrier(self, seat: int, votes: Mapping[str, Cast]) -> str:
        """Once the whole qualification is answered. To escalate a task is never held against anyone."""
        tests = [task for task in self._tests.get(seat, ()) if task.item not in self.escalated]
        if not tests or any(task.id not in votes for task in tests):
            return ""
        marks = [
            self._is_right(votes[task.id]) for task in tests if votes[task.id].answer.choice != "escalate"
        ]
        if sum(marks) + 1e-9 >= self.record.people.pass_mark * len(marks):
            return ""
        return f"the qualification was not passed: {sum(marks)} of {len(marks)} were right"

    @cached_property
    def seats(self) -> list[Seat]:
        consented, rows = {one.annotator for one in self.all(Consent)}, []
        for seat in [*range(1, self.record.people.seats + 1), *[EXPERT_SEAT] * (EXPERT_SEAT in self._queues)]:
            holders: list[str | None] = [name for name, own in self.seated.items() if own == seat]
            if all(name and self.barrier(seat, self.answers.get(name, {})) for name in holders):
                holders.append(None)
            for name in holders:
                own, queue = self.answers.get(name or "", {}), self.queue(seat, name)
                checks = [
                    self._is_right(own[task.id])
                    for task in queue
                    if task.purpose == "check" and task.id in own
                ]
                done, barred = sum(task.id in own for task in queue), bool(self.barrier(seat, own))
                rows.append(
                    Seat(seat, name, len(queue), done, len(checks), sum(checks), name in consented, barred)
                )
        return rows

    @cached_property
    def people(self) -> dict[str, list[Vote]]:
        """By pair, the votes of those who consented, and passed any qualification, in the order of their
        tasks.
        """
        found: dict[str, list[Vote]] = defaultdict(list)
        for seat in self.seats:
            own = self.answers.get(seat.annotator or "", {})
            is_tested = all(
                task.id in own or task.item in self.escalated for task in self._tests.get(seat.number, ())
            )
            if seat.consented and is_tested and not seat.barred:
                for task in (task for task in self._queues.get(seat.number, ()) if task.id in own):
                    for pair, vote in self._as_votes(task, own[task.id]):
                        found[pair].append(vote)
        return dict(found)

    def _as_votes(self, task: Task, cast: Cast) -> Iterable[tuple[str, Vote]]:
        item, answer = self.items[task.item], cast.answer
        for a, b in item.sides():
            first, second = task.order.index(a), task.order.index(b)
            if winner := answer.outcome(first, second):
                vote: Vote = {
                    "judge": cast.annotator,
                    "judge_kind": "human",
                    "winner": winner,
                    "time": cast.time,
                }
                vote |= {"shown_first": "a" if first < second else "b", "route": task.purpose}
                vote |= answer.model_dump(
                    include={"strength", "confidence", "rationale", "seconds"}, exclude_defaults=True
                )
                if answer.rationale and answer.ranks:
                    vote["rationale"] = (
                        f"[Ranked as replies {first + 1} (A) and {second + 1} (B)] {answer.rationale}"
                    )
                if answer.scores:
                    vote |= {"aspects_a": answer.scores[first], "aspects_b": answer.scores[second]}
                yield (
                    item.pair_id(a, b),
                    vote
                    | (
                        {"rank_a": answer.ranks[first], "rank_b": answer.ranks[second]}
                        if answer.ranks
                        else {}
                    ),
                )
