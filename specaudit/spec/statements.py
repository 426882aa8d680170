"""A signed decision, as an in-toto Statement (v1) over the digests of what was decided on."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Literal

from pydantic import Field

from specaudit.errors import SpecauditError
from specaudit.records import Record
from specaudit.spec.entries import Digest, now, present

Action = Literal["submit", "approve", "refuse", "revoke", "withdraw"]
ACTION_NAMES = {
    "submit": "Submitted",
    "approve": "Approved",
    "refuse": "Refused",
    "revoke": "Revoked",
    "withdraw": "Erased",
}
ERASED = "erased/"


class Waiver(Record):
    gate: str
    reason: str
    scope: str = Field(description="The uses for which it is waived.")
    expires: date = Field(description="The last day on which it holds, in UTC.")


def read_day(typed: str) -> date:
    """Only year first, since 01/02 is a different day in different places."""
    try:
        year, month, day = map(int, re.split(r"[-/.]", typed.strip()))
        return date(year if year > 999 else 0, month, day)
    except (ValueError, OverflowError):
        raise SpecauditError(
            f"“{typed[:20]}” is not a day", hint="Write it year first, as 2030-06-30."
        ) from None


class Decision(Record):
    format_version: Literal[1] = 1
    action: Action
    signer: str
    key: str
    time: str = Field(default_factory=now, description="By the signer's clock, in UTC.")
    message: str
    submission: Digest | None = None
    waivers: list[Waiver] = []
    loosened: list[str] = Field(default=[], description="What the signer was told had been loosened.")
    despite: list[Digest] = Field(
        default=[], description="Revocations of its origins that the signer was shown."
    )
    tables_only: bool = Field(default=False, description="The source files were not there to check.")
    annotator: str | None = Field(default=None, description="The pseudonym of whoever withdrew.")
    sample_seed: int | None = None
    supersedes: list[Digest] = Field(default=[], description="The signer's own decisions that this replaces.")


class Subject(Record):
    name: str
    digest: dict[Literal["sha256"], Digest] = Field(min_length=1)


class Statement(Record):
    type: Literal["https://in-toto.io/Statement/v1"] = Field(
        default="https://in-toto.io/Statement/v1", alias="_type"
    )
    subject: list[Subject]
    predicate_type: Literal["urn:specaudit:sign-off:v1"] = Field(
        default="urn:specaudit:sign-off:v1", alias="predicateType"
    )
    predicate: Decision


@dataclass(frozen=True)
class SignOff:
    """A statement as it is on disk. Nothing here says that its signature holds."""

    digest: str
    decision: Decision
    subjects: dict[str, str]
    """By name: `dataset` or `reward`, `run`, `policy`, `spec`, `rubric`, `table/…` and `source/…`.

    A tombstone has `erased/…` and `version/…`.
    """
    content: bytes
    signature: bytes | None
    kind = "signoff"

    @property
    def time(self) -> str:
        return self.decision.time

    @property
    def name(self) -> str:
        return f"{ACTION_NAMES[self.decision.action]} by {self.decision.signer}"

    @property
    def subject(self) -> str | None:
        """The digest of the dataset or reward that it decides on."""
        return self.subjects.get("dataset") or self.subjects.get("reward")

    def data(self, prefix: str) -> frozenset[str]:
        return frozenset(digest for name, digest in self.subjects.items() if name.startswith(prefix))

    def links(self) -> list[tuple[str, str]]:
        about = self.decision.submission or self.subjects.get("run") or self.subject
        return present(decides=about) + [(digest, "erases") for digest in sorted(self.data("version/"))]
