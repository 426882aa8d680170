"""One annotator's tasks, with no origin or answer in them, and the file to which each vote goes at once."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import ValidationError

from specaudit.collect.events import (
    Answer,
    Cast,
    Consent,
    Event,
    Pseudonym,
    Ruling,
    read_events,
    write_events,
)
from specaudit.errors import SpecauditError
from specaudit.records import Record
from specaudit.spec.rubric.model import Rubric
from specaudit.store.files import BYTE_ORDER_MARK, FilePath, explained
from specaudit.store.locks import alone

PACK, VOTES = ".pack", ".votes"
Corrected = TypeVar("Corrected", Cast, Ruling)


class Blind(Record):
    id: str
    prompt: list[dict[str, str]]
    replies: list[str]


class Pack(Record):
    format_version: Literal[1] = 1
    round: str
    title: str
    annotator: Pseudonym
    consent: str
    retention: str
    rubric: Rubric | None
    tasks: list[Blind]


def standing(events: Iterable[Corrected]) -> list[Corrected]:
    """Those that none corrects, the oldest first. No clock decides what a correction replaces."""
    every = list(events)
    replaced = {one.corrects for one in every}
    return sorted((one for one in every if one.id not in replaced), key=lambda one: one.time)


class Desk:
    def __init__(
        self,
        pack: Pack,
        file: Path,
        earlier: Iterable[Event],
        barrier: Callable[[Mapping[str, Cast]], str] = lambda votes: "",
    ) -> None:
        """`barrier` says why no more tasks are given after these votes, if none are."""
        self.pack, self.file, self._barrier = pack, file, barrier
        own = [
            one
            for one in earlier
            if isinstance(one, Cast | Consent) and (one.round, one.annotator) == (pack.round, pack.annotator)
        ]
        self.has_consented = any(isinstance(one, Consent) for one in own)
        self._places = {task.id: at for at, task in enumerate(pack.tasks)}
        self.votes = {
            one.task: one
            for one in standing(one for one in own if isinstance(one, Cast))
            if one.task in self._places
        }

    @property
    def barred(self) -> str:
        return self._barrier(self.votes)

    def next(self) -> int | None:
        """The position of the first task with no answer."""
        return (
            None
            if self.barred
            else next((at for at, task in enumerate(self.pack.tasks) if task.id not in self.votes), None)
        )

    def consent(self) -> None:
        self._write(Consent(round=self.pack.round, annotator=self.pack.annotator))
        self.has_consented = True

    def vote(self, position: int, answer: Answer) -> Cast:
        """It is on disk when this returns. To answer a task again corrects it, and both stay."""
        task = self.pack.tasks[position]
        if not self.has_consented:
            raise SpecauditError("no vote is taken before consent", hint="Read the terms, and agree to them.")
        if words := self.barred or answer.fault(len(task.replies)):
            raise SpecauditError(words, hint="Nothing was saved.")
        earlier = self.votes.get(task.id)
        cast = Cast(
            round=self.pack.round,
            annotator=self.pack.annotator,
            task=task.id,
            answer=answer,
            corrects=earlier.id if earlier else None,
        )
        self._write(cast)
        self.votes[task.id] = cast
        return cast

    def _write(self, event: Event) -> None:
        with alone(self.file, patience=2):
            write_events(self.file, event)


def open_pack(path: FilePath) -> Desk:
    """It needs no workspace. The votes go to a file beside it, which is the one to send back."""
    pack = Path(path)
    with explained(pack, "read this pack", "Check the path."):
        content = pack.read_bytes().removeprefix(BYTE_ORDER_MARK.encode())
    try:
        read = Pack.model_validate_json(content)
    except ValidationError:
        hint = "Ask for it again, or upgrade specaudit."
        raise SpecauditError(
            "this is not a whole task pack that this release knows", place=str(pack), hint=hint
        ) from None
    file = pack.with_suffix(VOTES)
    return Desk(read, file, (event for _, event in read_events(file)))
