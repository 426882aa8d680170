"""A round: its AI judge, its contested pairs, and the dataset that closing it gives."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from specaudit.collect import routing
from specaudit.collect.closing import rows_of
from specaudit.collect.desk import PACK as PACK, Desk as Desk, open_pack as open_pack
from specaudit.collect.disputes import (
    VOTE_HEADER as VOTE_HEADER,
    WHY,
    Dispute as Dispute,
    as_example,
    disputes,
)
from specaudit.collect.events import (
    CAUSES as CAUSES,
    Answer as Answer,
    Judged,
    Routed,
    Ruling,
    own_file,
    read_events,
    write_events,
)
from specaudit.collect.status import (
    ROUTE_CAPTION as ROUTE_CAPTION,
    ROUTE_HEADER as ROUTE_HEADER,
    SEAT_HEADER as SEAT_HEADER,
    Status as Status,
)
from specaudit.errors import SpecauditError
from specaudit.judging.client import Client
from specaudit.judging.endpoint import Endpoint
from specaudit.judging.judge import Judge, Method, Pair
from specaudit.judging.probes import probes as make_probes
from specaudit.spec.behavior.model import Spec
from specaudit.spec.entries import DatasetVersion
from specaudit.spec.parts import slug
from specaudit.spec.rounds import RoundEntry
from specaudit.spec.wording import counted, listed
from specaudit.store import journal
from specaudit.store.files import replacing, write_file
from specaudit.store.locks import alone
from specaudit.work import Progress, silent
from specaudit.workspace.datasets import add_dataset
from specaudit.workspace.drafts import DraftFile
from specaudit.workspace.editions import drafts_named
from specaudit.workspace.folder import Workspace
from specaudit.workspace.judging import Job, Outcome, judged, prompts_of_rubric
from specaudit.workspace.round_seats import Seating


def find_round(workspace: Workspace, reference: str) -> "Round":
    return Round(workspace, workspace.ledger().find("round", reference, RoundEntry))


class Round(Seating):
    def judge(
        self, endpoint: Endpoint, method: Method | None = None, *, name: str = "", probes: int = 0
    ) -> Job:
        """An AI judge labels every pair under the round's rubric. Its votes replace its earlier ones here."""
        board, method, spec = self._open_board(), method or Method(), self._applied(self.record.spec)
        if not self.rubric or not isinstance(spec, Spec) or self.record.purpose == "audit":
            raise SpecauditError(
                "this round is for a person to relabel", hint="Use `specaudit judge` on an export."
            )
        judge = Judge(name or endpoint.model, prompts_of_rubric(self.rubric, spec, method), method)
        client, pairs = (
            Client(endpoint, self.folder / "judges.archive"),
            [item.pair(*sides) for item in board.items for sides in item.sides()],
        )
        extra = make_probes(pairs, probes, method.seed)

        def run(progress: Progress) -> Outcome:
            outcome = Outcome(self.folder)
            found = judged(judge, client, [*pairs, *extra], len(pairs) + len(extra), outcome, progress)
            cast = list(filter(None, found))
            if not outcome.is_futile:  # or every pair would look ambiguous
                self.keep_votes(judge.name, cast)
            return outcome.ended(client)

        return Job(
            client.estimate(request for pair in (*pairs, *extra) for request in judge.requests(pair)), [], run
        )

    def pairs(self) -> Iterator[Pair]:
        return (item.pair(*sides) for item in self._material.items for sides in item.sides())

    def keep_votes(self, judge: str, cast: Sequence[tuple[Pair, list[dict[str, Any]]]]) -> None:
        """An AI judge's votes on some of `pairs`, in place of any that it cast on those before."""
        own = {pair.columns["id"] for pair in self.pairs()}
        path = self.folder / f"judge.{hashlib.sha256(judge.encode()).hexdigest()[:12]}.jsonl"
        events = {one.pair: one for _, one in read_events(path) if isinstance(one, Judged)}
        for pair, votes in cast:
            texts = {"prompt": pair.prompt, "response_a": pair.a, "response_b": pair.b}
            probe = {} if pair.columns["id"] in own else pair.columns | texts
            events[pair.columns["id"]] = Judged(
                round=self.record.digest, pair=pair.columns["id"], votes=votes, probe=probe
            )
        write_file(path, journal.as_lines([one.model_dump() for one in events.values()]))

    def route(self, budget: int) -> str:
        """Add `budget` tasks for people, from among the prompts that only an AI judge has labelled."""
        with alone(self.folder / "seats", patience=10):
            tasks = routing.route(self._open_board(), budget)
            write_events(own_file(self.folder, "route"), Routed(round=self.record.digest, tasks=tasks))
        sent, left = (
            listed([f"{count:,} {why}" for why, count in one.most_common()], 5)
            for one in (Counter[str](task.purpose for task in tasks), routing.unreached(self._board()))
        )
        return f"Routed {counted(len(tasks), 'task')}: {sent}." + f" Beyond the budget: {left}." * bool(left)

    def disputes(self) -> list[Dispute]:
        return disputes(self._board())

    def dispute(self, pair: str) -> Dispute:
        if found := next((one for one in self.disputes() if one.id == pair), None):
            return found
        raise SpecauditError(
            f"no contested pair has the id {pair}", hint="`specaudit round contested` lists them."
        )

    def adjudicate(self, pair: str, winner: str, *, name: str, reason: str, cause: str | None) -> Ruling:
        """`winner` is a, b, tie, both_bad or remove, and `cause` is one of `CAUSES`. The votes stay."""
        dispute, alias = self.dispute(pair), self.pseudonym(name)
        self._require_open()
        if not reason.strip() or (cause not in CAUSES and winner != "remove"):
            raise SpecauditError(
                "a decision needs its reason and its cause",
                hint="The cause is mistake, ambiguity or group, for legitimate disagreement.",
            )
        fields = {
            "round": self.record.digest,
            "annotator": alias,
            "pair": pair,
            "winner": winner,
            "cause": cause,
            "reason": reason.strip(),
        }
        try:
            ruling = Ruling.model_validate(
                fields | {"corrects": dispute.ruling.id if dispute.ruling else None}
            )
        except ValidationError:
            raise SpecauditError(
                "that is not a decision", hint="Write a, b, tie, both_bad or remove."
            ) from None
        write_events(own_file(self.folder, alias), ruling)
        return ruling

    def make_example(self, pair: str) -> tuple[Path, str]:
        """Add a contested pair to the rubric's draft as a boundary example. Returns the draft and its id.

        One that is there already takes the latest decision.
        """
        dispute, rubric = self.dispute(pair), self.rubric
        if dispute.ruling.winner == "remove" if dispute.ruling else dispute.why == WHY[0]:
            hint = "Annotators see the rubric's examples. Adjudicate it first, and keep it."
            raise SpecauditError("this pair was escalated as harmful, or removed", hint=hint)
        drafts = (
            list(drafts_named([self.workspace.folder_of("rubric")], "rubric", rubric.id)) if rubric else []
        )
        if len(drafts) != 1:
            raise SpecauditError(
                "the round's rubric does not have one draft here",
                hint="Restore one with `specaudit rubric restore`.",
            )
        current = (file := DraftFile(drafts[0])).edition.as_rubric()
        taken = [*(one.id for one in current.examples), *(one.id for one in current.stages), *current.by_id()]
        example = as_example(dispute, current, slug(f"{self.record.id} {pair}", taken, "example"))
        texts = [(one.a.text, one.b.text) for one in current.examples]
        if (own := (dispute.pair.a, dispute.pair.b)) not in texts:
            file.draft = file.draft.add("examples", example)
        else:
            example["id"] = current.examples[at := texts.index(own)].id
            for field in ("expect", "why") if dispute.ruling else ():
                file.draft = file.draft.set(("examples", at, field), example[field])
        file.save()
        return file.path, example["id"]

    def close(
        self,
        dataset: str | None = None,
        *,
        unfinished: bool = False,
        author: str = "",
        progress: Progress = silent,
    ) -> DatasetVersion:
        """The next version of `dataset`, which by default is named as the round is."""
        board, left = self._open_board(), Counter[str]()
        if self.record.purpose == "audit":
            raise SpecauditError(
                "an audit's sample makes no dataset", hint="Its status compares it with the labels."
            )
        if (waiting := (status := Status.of(board, None)).unfinished) and not unfinished:
            raise SpecauditError(
                f"{listed(waiting)} still wait",
                hint="Finish them, or add --unfinished to close without them.",
            )
        with self.workspace.data.scratch() as scratch:
            with replacing(path := scratch / f"{self.record.id}.jsonl") as file:
                file.writelines(journal.as_lines([row]) for row in rows_of(board, left))
            if not path.stat().st_size:
                raise SpecauditError("the round has no votes that count", hint="Have it labelled first.")
            lost = listed([f"{counted(count, 'pair')} {why}" for why, count in (+left).items()])
            kind = "simulated " * self.record.simulated + "pilot " * (self.record.purpose == "pilot")
            message = f"From the {kind}round {self.record.name}." + f" Left out: {lost}." * bool(lost)
            message += f" Seen by no person, though flagged: {status.unreached}." * bool(status.unreached)
            return add_dataset(
                self.workspace,
                dataset or self.record.id,
                path,
                rubric=self.record.rubric,
                from_round=self.record,
                author=author,
                message=message,
                progress=progress,
            )
