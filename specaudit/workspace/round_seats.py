"""The people in a round: their seats, their tasks, and the votes that come back."""

from collections import Counter
from functools import cached_property, partial
from pathlib import Path

from specaudit.collect.board import Board
from specaudit.collect.desk import PACK, Blind, Desk, Pack
from specaudit.collect.events import (
    Cast,
    Consent,
    Event,
    Ruling,
    Seated,
    own_file,
    read_events,
    write_events,
)
from specaudit.collect.material import EXPERT_SEAT, Material
from specaudit.collect.returns import LABEL_CONFIG, returned, studio_tasks
from specaudit.collect.status import (
    Status,
)
from specaudit.errors import SpecauditError
from specaudit.spec.behavior.model import Spec
from specaudit.spec.rounds import RoundEntry
from specaudit.spec.rubric.model import Rubric
from specaudit.spec.versions import Version
from specaudit.spec.wording import counted, listed
from specaudit.store.files import FilePath, refuse_to_replace, write_file
from specaudit.store.locks import alone
from specaudit.store.secrets import Pseudonyms, is_pseudonym
from specaudit.workspace.folder import Workspace


class Seating:
    def __init__(self, workspace: Workspace, record: RoundEntry) -> None:
        self.workspace, self.record, self.folder = workspace, record, workspace.round_folder(record)

    @cached_property
    def _material(self) -> Material:
        return Material.model_validate_json(self.workspace.data.material(self.record).read_bytes())

    def _applied(self, digest: str | None) -> Spec | Rubric | None:
        return self.workspace.ledger().get(digest, Version).content if digest else None

    @cached_property
    def rubric(self) -> Rubric | None:
        return found if isinstance(found := self._applied(self.record.rubric), Rubric) else None

    def _board(self) -> Board:
        files = sorted(self.folder.glob("[!.]*.jsonl"))
        return Board(self.record, self._material, (event for file in files for _, event in read_events(file)))

    def _require_open(self) -> None:
        if dataset := self.workspace.ledger().closing(self.record):
            raise SpecauditError(
                f"{self.record.name} was closed as {dataset.name}", hint="Open a new round for more labels."
            )

    def _open_board(self) -> Board:
        self._require_open()
        return self._board()

    def status(self) -> Status:
        return Status.of(self._board(), self.workspace.ledger().closing(self.record))

    def pseudonym(self, name: str) -> str:
        if not name.strip() or (self.record.simulated and not is_pseudonym(name)):
            hint = (
                "No real person takes part in a simulated round."
                if name.strip()
                else "Only its pseudonym is kept."
            )
            raise SpecauditError("this needs the annotator's name", hint=hint)
        if (
            alias := Pseudonyms(self.record.pseudonym_key)(name.strip())
        ) in self.workspace.ledger().withdrawn():
            raise SpecauditError(f"{alias} has withdrawn", hint="Their votes are no longer taken.")
        return alias

    def _seated(self, name: str, expert: bool) -> tuple[Board, Pack]:
        alias = self.pseudonym(name)
        with alone(self.folder / "seats", patience=10):
            if alias not in (board := self._open_board()).seated:
                free = [
                    one.number
                    for one in board.seats
                    if not one.annotator and (one.number == EXPERT_SEAT) == expert
                ]
                if not free:
                    hint = (
                        "Route some cases to an expert first."
                        if expert
                        else "To go on, give the same name as before. A seat with no vote can be released."
                    )
                    raise SpecauditError(
                        f"{self.record.name} has no free seat{' for an expert' * expert}", hint=hint
                    )
                write_events(
                    own_file(self.folder, alias),
                    Seated(round=self.record.digest, annotator=alias, seat=free[0]),
                )
                board = self._board()
        tasks = [
            Blind(
                id=task.id,
                prompt=(item := board.items[task.item]).prompt,
                replies=[item.candidates[at].text for at in task.order],
            )
            for task in board.queue(board.seated[alias], alias)
        ]
        terms = self.record.people.model_dump(include={"consent", "retention"})
        return board, Pack(
            round=self.record.digest,
            title=self.record.name,
            annotator=alias,
            rubric=self.rubric,
            tasks=tasks,
            **terms,
        )

    def desk(self, name: str, *, expert: bool = False) -> Desk:
        """The first time, it takes a free seat. The same name resumes."""
        board, pack = self._seated(name, expert)
        return Desk(
            pack,
            own_file(self.folder, pack.annotator),
            board.events,
            partial(board.barrier, board.seated[pack.annotator]),
        )

    def pack(self, name: str, out: FilePath, *, expert: bool = False, overwrite: bool = False) -> list[Path]:
        """A .pack for the Label screen elsewhere, or a .json of tasks for Label Studio, with its .xml
        setup.
        """
        if (path := Path(out)).suffix.lower() not in (PACK, ".json"):
            raise SpecauditError(
                "cannot tell what to write",
                place=str(path),
                hint=f"End the name with {PACK}, or with .json for Label Studio.",
            )
        refuse_to_replace(path, overwrite)
        if path.suffix.lower() != PACK and any(len(item.candidates) > 2 for item in self._material.items):
            raise SpecauditError(
                "rankings of more than two do not go to Label Studio", hint="Use a task pack."
            )
        _, pack = self._seated(name, expert)
        if path.suffix.lower() == PACK:
            write_file(path, pack.model_dump_json().encode())
            return [path]
        write_file(path, studio_tasks(pack))
        write_file(path.with_suffix(".xml"), LABEL_CONFIG.encode())
        return [path, path.with_suffix(".xml")]

    def release(self, name: str) -> None:
        """Free the seat of someone who has not voted. A pack that they were given can no longer be merged."""
        alias = self.pseudonym(name)
        with alone(self.folder / "seats", patience=10):
            board = self._open_board()
            if alias not in board.seated:
                raise SpecauditError(
                    f"{alias} has no seat", hint="Give the name, or a pseudonym from the round's status."
                )
            if any(isinstance(one, Cast | Ruling) and one.annotator == alias for one in board.events):
                raise SpecauditError(
                    f"{alias} has voted, and keeps the seat", hint="Only a withdrawal erases votes."
                )
            for file in self.folder.glob(f"{alias}*.jsonl"):
                file.unlink()

    def merge(self, file: FilePath, *, consented: bool = False) -> str:
        """A pack's .votes, or Label Studio's JSON export. Merging a file twice changes nothing.

        With `consented`, you record that its annotators agreed to the round's terms.
        """
        board, passed = self._open_board(), Counter[str]()
        new: list[Event] = [*(events := returned(Path(file), board, passed))]
        agreed = {one.annotator for one in (*board.events, *events) if isinstance(one, Consent)}
        if (unasked := sorted({one.annotator for one in events} - agreed)) and not consented:
            hint = "If they agreed to the round's terms, add --consented."
            raise SpecauditError(f"no consent of {listed(unasked)} is recorded", place=str(file), hint=hint)
        new += [Consent(round=self.record.digest, annotator=alias, attested=True) for alias in unasked]
        for alias in {one.annotator for one in events}:
            write_events(
                own_file(self.folder, alias),
                *(one for one in new if getattr(one, "annotator", None) == alias),
            )
        others = listed([f"{what} ({count:,})" for what, count in (+passed).items()], 10)
        return (
            f"Merged {counted(sum(isinstance(one, Cast) for one in new), 'vote')}."
            + f" Passed over: {others}." * bool(others)
        )
