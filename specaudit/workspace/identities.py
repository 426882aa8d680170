"""Who signs: keys, and the workspace's list of whose keys count."""

import re
from datetime import UTC, datetime
from pathlib import Path

from specaudit.errors import SpecauditError
from specaudit.signoff.keys import (
    Key as Key,
    NeedsPassphrase as NeedsPassphrase,
    load_key as load_key,
    make_key,
    own_keys as own_keys,
    read_public,
)
from specaudit.signoff.sshsig import NAMESPACE, fingerprint as fingerprint
from specaudit.store.files import FilePath
from specaudit.workspace.folder import Workspace
from specaudit.workspace.snapshot import read_signers

_GET_LISTED = (
    "Make a key with `specaudit key new NAME`, or list your own with `specaudit key trust NAME KEY.pub`."
)


def new_key(workspace: Workspace, name: str, passphrase: str = "") -> Path:
    """Make a key outside the workspace, and add it to the workspace's signers."""
    _check_name(name)
    trust(workspace, name, f"{(path := make_key(name, passphrase))}.pub")
    return path


def trust(workspace: Workspace, name: str, key: FilePath | Key) -> str:
    """Add a public key to `allowed_signers`, and return its fingerprint."""
    _check_name(name)
    public = key.public if isinstance(key, Key) else read_public(Path(key).expanduser())
    if not read_signers(workspace).lists(name, public):
        workspace.add_line(workspace.signers_file.name, f'{name} namespaces="{NAMESPACE}" {public}')
    return fingerprint(public)


def usable_keys(workspace: Workspace) -> dict[Path, str]:
    """The user's own keys that the workspace lists, each with its name there."""
    signers = read_signers(workspace)
    return {path: names[0] for path, public in own_keys().items() if (names := signers.names_of(public))}


def default_key(workspace: Workspace, name: str | None = None) -> Path:
    keys = [path for path, listed in usable_keys(workspace).items() if name in (None, listed)]
    if len(keys) != 1:
        hint = "Choose one with --as NAME or --key FILE." if keys else _GET_LISTED
        raise SpecauditError(
            f"{'several' if keys else 'none'} of your keys are among the workspace's signers", hint=hint
        )
    return keys[0]


def signer_name(workspace: Workspace, key: Key, name: str | None) -> str:
    """A signature that would not count is refused now, and not found out later."""
    signers = read_signers(workspace)
    name = name or next(iter(signers.names_of(key.public)), "")
    if not name or not signers.lists(name, key.public, datetime.now(UTC)):
        raise SpecauditError(
            f"the key {fingerprint(key.public)} may not sign{f' as {name}' * bool(name)} here",
            place=str(workspace.signers_file),
            hint=_GET_LISTED,
        )
    return name


def _check_name(name: str) -> None:
    if not re.fullmatch(r"[\w@.+-]{1,100}", name):
        raise SpecauditError(
            f"“{name[:40]}” cannot name a signer" if name else "a signer needs a name",
            hint="Use an email address, or a name with no spaces.",
        )
