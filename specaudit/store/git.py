"""Asks git which records have ever been committed. It reads, and runs nothing of the repository's."""

import re
import subprocess
from collections.abc import Collection
from pathlib import Path

from specaudit.errors import Mismatch

_RECORD = re.compile(r"records/[0-9a-f]{64}\.json(?:\.sig)?")
_GIT = [
    "git",
    "--no-replace-objects",
    "--no-pager",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "protocol.allow=never",
]
_LOG = [
    "log",
    "--format=",
    "--name-only",
    "--relative",
    "--root",
    "--no-renames",
    "--no-show-signature",
    "--full-history",
    "--diff-merges=separate",
]


def git(root: Path, *arguments: str) -> str | None:
    """Its output, or None if it fails or is not installed."""
    try:
        done = subprocess.run(
            [*_GIT, *arguments], cwd=root, capture_output=True, encoding="utf-8", errors="replace"
        )
    except OSError:
        return None
    return None if done.returncode else done.stdout


def committed_records(root: Path, since: str | None) -> set[str] | None:
    """Those in `since` or in any later commit; or with no `since`, in any. None if there is no history."""
    if since is None:
        log = git(root, *_LOG, "HEAD", "--", "records")
        return None if log is None else set(filter(_RECORD.fullmatch, log.splitlines()))
    commit = (
        git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{since}^{{commit}}") or ""
    ).strip()
    if not commit or git(root, "merge-base", "--is-ancestor", commit, "HEAD") is None:
        hint = "Fetch the whole history. If it was rewritten, records may have vanished with it."
        raise Mismatch(
            f"the commit {since} is not in the history of this checkout", place=str(root), hint=hint
        )
    then = git(root, "ls-tree", "-r", "--name-only", commit, "--", "specaudit.yaml", "records") or ""
    log = git(root, *_LOG, f"{commit}..HEAD", "--", "records")
    if "specaudit.yaml" not in then.splitlines() or log is None:
        raise Mismatch(
            f"this workspace was not here at the commit {since}",
            place=str(root),
            hint="Give a commit that has it in this folder.",
        )
    return set(filter(_RECORD.fullmatch, (then + log).splitlines()))


def vanished_records(root: Path, committed: Collection[str] | None) -> list[str]:
    return (
        sorted(set(committed) - {f"records/{path.name}" for path in root.glob("records/*")})
        if committed
        else []
    )
