"""The step before training: do these exact bytes hold a valid, current approval?

Its trust comes from the caller: the signers, the policy, and a commit since which nothing may have vanished.
"""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from specaudit.errors import Absent, Mismatch, SpecauditError
from specaudit.formats.sources import find_sources
from specaudit.records import Record, Verdict
from specaudit.signoff.rules import Standing
from specaudit.spec.entries import DatasetVersion, Gated, PolicyVersion
from specaudit.spec.rewards import RewardVersion
from specaudit.spec.wording import counted, listed
from specaudit.store.blobs import digest_of
from specaudit.store.files import MANIFEST, FilePath
from specaudit.store.git import committed_records
from specaudit.store.records import sha256
from specaudit.store.splits import TRAIN, is_held_out, splits_named_in
from specaudit.workspace.folder import Workspace
from specaudit.workspace.snapshot import Snapshot
from specaudit.workspace.verification import record_flaws, vanished

_VETOED = ("refused", "revoked")


class Clearance(Record):
    verdict: Verdict
    headline: str
    dataset: str | None = None
    details: Sequence[str] = ()
    unpinned: Sequence[str] = ()
    """What was taken from the workspace on trust."""


def check(
    workspace: Workspace,
    files: FilePath | Sequence[FilePath],
    *,
    signers: FilePath,
    policy: str | None = None,
    since: str | None = None,
) -> Clearance:
    """`files` are source files of one dataset, its stored tables, or its exports or their manifests.

    A reward is checked by its exported function.
    """
    if policy is not None and not re.fullmatch(
        "[0-9a-f]{64}", policy := policy.lower().removeprefix("sha256:")
    ):
        raise SpecauditError(
            "a policy is required by its whole digest", hint="`specaudit policy list` prints them."
        )
    paths = [
        path.with_name(path.name.removesuffix(MANIFEST))
        for named in map(Path, [files] if isinstance(files, str | os.PathLike) else files)
        for path in ([one.path for one in find_sources([(None, named)])[0]] if named.is_dir() else [named])
    ]
    digests = {path: digest_of(path) for path in paths}
    try:
        problems = [f"{flaw.place}: {flaw.message}" for flaw in record_flaws(workspace.records.read())]
        committed = committed_records(workspace.root, since)
        problems += [f"{flaw.place}: {flaw.message}" for flaw in vanished(workspace, committed)]
        if problems:
            return Clearance(
                verdict="fail", headline="The workspace's records are not whole", details=problems
            )
        found = _clearance(Snapshot(workspace, signers), digests, policy)
    except (Mismatch, Absent) as error:
        return Clearance(
            verdict="incomplete" if isinstance(error, Absent) else "fail",
            headline=error.message[0].upper() + error.message[1:],
            details=[error.hint or ""],
        )
    unpinned = {
        "The list of signers is inside the workspace, where whoever can commit can add a key.": Path(signers)
        .resolve()
        .is_relative_to(workspace.root.resolve()),
        "Without --policy, any published policy is accepted.": policy is None,
        "Without --since, a rewritten or shallow history could hide a revocation.": since is None
        and committed is not None,
        "The workspace is not in git, so a deleted revocation would go unseen.": committed is None,
    }
    return found.model_copy(update={"unpinned": [words for words, holds in unpinned.items() if holds]})


def _clearance(snapshot: Snapshot, digests: dict[Path, str], policy: str | None) -> Clearance:
    ledger, wanted = snapshot.ledger, set(digests.values())
    if rewards := _exporting(snapshot, digests):
        found = [
            (one, snapshot.approvals.standing(one, policies=[policy] if policy else None)) for one in rewards
        ]
        return _cleared(snapshot, *next((pair for pair in found if pair[1].state == "approved"), found[0]))
    holders = [
        (one, bool(wanted - set(one.tables.values())))
        for one in reversed(ledger.all(DatasetVersion))
        if wanted <= {*one.tables.values(), *(file.sha256 for file in one.files)}
    ]
    origins = [_exported_from(snapshot, path, digest, bool(holders)) for path, digest in digests.items()]
    if exported := origins[0] if all(one is origins[0] for one in origins) else None:
        holders.append((exported, False))
    if not holders:
        said = [f"{path} has the SHA-256 {digest}." for path, digest in digests.items()]
        return Clearance(
            verdict="fail",
            headline="These bytes are not those of any one dataset in the workspace",
            details=[
                *said,
                "An export needs its manifest beside it, and must be from `dataset export`, "
                "not from `repair`.",
            ],
        )
    standings = [
        (one, snapshot.approvals.standing(one, policies=[policy] if policy else None, source=source))
        for one, source in holders
    ]
    # Where these are all the files of something refused, an approval of something larger does not help.
    vetoed = [
        (one, standing)
        for one, standing in standings
        if standing.state in _VETOED
        and (one is exported or {file.sha256 for file in one.files if file.splits} <= wanted)
    ]
    vetoed += _vetoed_exports(snapshot, [one for one, _ in holders], wanted)
    dataset, standing = next(
        iter(vetoed or [pair for pair in standings if pair[1].state == "approved"] or standings)
    )
    cleared = _cleared(snapshot, dataset, standing)
    if cleared.verdict == "pass" and 0 < (
        given := sum(file.sha256 in wanted for file in dataset.files)
    ) < len(dataset.files):
        splits = {split for file in dataset.files if file.sha256 in wanted for split in file.splits}
        if left := [
            file.name for file in dataset.files if file.sha256 not in wanted and splits & set(file.splits)
        ]:
            return Clearance(
                verdict="fail",
                headline=f"This is only part of a split of {dataset.name}",
                dataset=dataset.name,
                details=[f"The gates judged it whole. Name these too: {listed(left)}."],
            )
        part = f"This is {given} of its {counted(len(dataset.files), 'file')}."
        return cleared.model_copy(update={"details": [*cleared.details, part]})
    return cleared


def _exporting(snapshot: Snapshot, digests: dict[Path, str]) -> list[RewardVersion]:
    """The versions of which this one file is the exported function, the newest first."""
    if [path.suffix for path in digests] != [".py"]:
        return []
    from specaudit.workspace.rewards import as_function  # slow to load

    callable_ones = (
        one for one in reversed(snapshot.ledger.all(RewardVersion)) if one.source.kind != "model"
    )
    return [one for one in callable_ones if sha256(as_function(one).as_python().encode()) in digests.values()]


def _cleared(snapshot: Snapshot, dataset: Gated, standing: Standing) -> Clearance:
    if standing.state != "approved" or standing.run is None:
        return Clearance(
            verdict="fail",
            headline=f"{dataset.name} is not approved",
            dataset=dataset.name,
            details=[standing.why],
        )
    rules = snapshot.ledger.get(standing.run.policy, PolicyVersion)
    details = [standing.why, f"Under the policy {rules.name} ({rules.digest})."]
    details += dict.fromkeys(
        f"Waived until {one.expires}: {one.gate}, for {one.scope}. {one.reason}" for one in standing.waivers
    )
    return Clearance(
        verdict="pass",
        headline=f"{dataset.name} holds a valid, current approval",
        dataset=dataset.name,
        details=details,
    )


def _vetoed_exports(
    snapshot: Snapshot, holders: Sequence[DatasetVersion], wanted: set[str]
) -> Iterator[tuple[DatasetVersion, Standing]]:
    """The export of refused data may have been added under another id, and have lost its manifest."""
    sizes = {file.rows_read for one in holders for file in one.files if file.sha256 in wanted}
    for one in snapshot.ledger.all(DatasetVersion):
        if one not in holders and one.profile.judgments in sizes and snapshot.standing(one).state in _VETOED:
            from specaudit.workspace.data_exports import votes_digest  # slow to load

            if (
                not (snapshot.ledger.erasure(one) or one.profile.unpaired)
                and votes_digest(snapshot.workspace, one)[0] in wanted
            ):
                yield one, snapshot.standing(one)


def _exported_from(snapshot: Snapshot, path: Path, digest: str, is_known: bool) -> DatasetVersion | None:
    from specaudit.workspace.data_exports import is_export, read_manifest  # slow to load

    manifest = read_manifest(path)
    if not manifest or not (dataset := snapshot.ledger.maybe(manifest.record, DatasetVersion)):
        return None
    if snapshot.ledger.erasure(dataset):
        return dataset  # which is stale, whatever the file holds
    if (
        manifest.split
        and is_held_out(manifest.split)
        and TRAIN in splits_named_in(path.name)
        and TRAIN not in manifest.split
    ):
        raise Mismatch(
            f"the file {path.name} holds the split {manifest.split}",
            hint="Export it again, and keep its name.",
        )
    if is_export(snapshot.workspace, dataset, manifest, path, digest):
        return dataset
    if not is_known:
        raise Mismatch(
            f"the file {path.name} is not the export of {dataset.name} that its manifest says",
            hint="Export it again.",
        )
    return None
