"""specaudit audits the preference data that language models are trained on.

>>> import specaudit
>>> result = specaudit.audit({"train": "train.jsonl", "test": "test.jsonl"})  # doctest: +SKIP
>>> result.verdict  # doctest: +SKIP
'fail'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from specaudit.errors import Absent, Cancelled, Mismatch, NeedsData, SpecauditError, UnknownLayout
from specaudit.version import __version__

if TYPE_CHECKING:
    from specaudit.gates.browsing import Browser as Browser
    from specaudit.gates.evidence import Exhibits as Exhibits
    from specaudit.gates.exhibits import Exhibit as Exhibit, Pane as Pane
    from specaudit.records import Run as Run
    from specaudit.spec.behavior.authority import Instruction as Instruction
    from specaudit.spec.comparison import compare_runs as compare_runs
    from specaudit.spec.draft import Draft as Draft
    from specaudit.spec.problems import Invalid as Invalid
    from specaudit.spec.statements import Waiver as Waiver
    from specaudit.workspace.attention import attention as attention
    from specaudit.workspace.audits import Audit as Audit, audit as audit
    from specaudit.workspace.bundles import verify_bundle as verify_bundle, write_bundle as write_bundle
    from specaudit.workspace.cards import (
        export_card as export_card,
        open_card as open_card,
        quote_pair as quote_pair,
    )
    from specaudit.workspace.checking import check as check
    from specaudit.workspace.data_exports import export_dataset as export_dataset
    from specaudit.workspace.datasets import (
        add_dataset as add_dataset,
        pseudonym as pseudonym,
        restore_sources as restore_sources,
        trace_pair as trace_pair,
    )
    from specaudit.workspace.drafts import (
        ChangedOnDisk as ChangedOnDisk,
        DraftFile as DraftFile,
        load as load,
        open_draft as open_draft,
        restore as restore,
        validate as validate,
    )
    from specaudit.workspace.editions import Edition as Edition
    from specaudit.workspace.folder import Workspace as Workspace
    from specaudit.workspace.graphs import export_graph as export_graph
    from specaudit.workspace.identities import (
        Key as Key,
        load_key as load_key,
        new_key as new_key,
        trust as trust,
    )
    from specaudit.workspace.imports import preview as preview, propose_recipe as propose_recipe
    from specaudit.workspace.judging import Endpoint as Endpoint, Method as Method, judge_file as judge_file
    from specaudit.workspace.models import register_model as register_model, write_cases as write_cases
    from specaudit.workspace.policies import publish_policy as publish_policy
    from specaudit.workspace.publishing import plan_publishing as plan_publishing, publish as publish
    from specaudit.workspace.repairs import (
        plan_dataset_repair as plan_dataset_repair,
        plan_repair as plan_repair,
    )
    from specaudit.workspace.results import load_run as load_run, regrade as regrade
    from specaudit.workspace.reviews import review as review
    from specaudit.workspace.revising import revise_file as revise_file
    from specaudit.workspace.reward_audits import audit_reward as audit_reward, write_probes as write_probes
    from specaudit.workspace.reward_functions import Reward as Reward, load_reward as load_reward
    from specaudit.workspace.reward_guide import new_reward as new_reward
    from specaudit.workspace.rewards import (
        add_reward as add_reward,
        export_reward as export_reward,
        kept_reward as kept_reward,
    )
    from specaudit.workspace.round_drafts import new_round as new_round
    from specaudit.workspace.round_plans import plan_round as plan_round, relabel as relabel
    from specaudit.workspace.rounds import (
        Answer as Answer,
        Desk as Desk,
        Round as Round,
        find_round as find_round,
        open_pack as open_pack,
    )
    from specaudit.workspace.runs import (
        browse_dataset as browse_dataset,
        rerun as rerun,
        run_dataset as run_dataset,
    )
    from specaudit.workspace.signing import (
        approve as approve,
        refuse as refuse,
        revoke as revoke,
        submit as submit,
    )
    from specaudit.workspace.snapshot import Snapshot as Snapshot
    from specaudit.workspace.starters import (
        import_spec as import_spec,
        new_rubric as new_rubric,
        new_spec as new_spec,
    )
    from specaudit.workspace.verification import verify as verify
    from specaudit.workspace.what_if import WhatIf as WhatIf, what_if as what_if
    from specaudit.workspace.withdrawals import plan_withdrawal as plan_withdrawal

# Loaded on first use, so that `specaudit --help` and the window do not wait for the numerical libraries.
_HOMES = {
    "gates.evidence": "Exhibits",
    "gates.exhibits": "Exhibit Pane",
    "records": "Run",
    "spec.behavior.authority": "Instruction",
    "spec.draft": "Draft",
    "spec.problems": "Invalid",
    "workspace.audits": "Audit audit",
    "workspace.results": "load_run regrade",
    "workspace.drafts": "ChangedOnDisk DraftFile load open_draft restore validate",
    "workspace.editions": "Edition",
    "workspace.folder": "Workspace",
    "workspace.publishing": "plan_publishing publish",
    "workspace.starters": "import_spec new_rubric new_spec",
    "workspace.datasets": "add_dataset pseudonym restore_sources trace_pair",
    "workspace.runs": "browse_dataset rerun run_dataset",
    "workspace.data_exports": "export_dataset",
    "workspace.judging": "Endpoint Method judge_file",
    "workspace.revising": "revise_file",
    "workspace.round_plans": "plan_round relabel",
    "workspace.round_drafts": "new_round",
    "workspace.rounds": "Answer Desk Round find_round open_pack",
    "workspace.reward_functions": "Reward load_reward",
    "workspace.reward_audits": "audit_reward write_probes",
    "workspace.reward_guide": "new_reward",
    "workspace.rewards": "add_reward export_reward kept_reward",
    "workspace.imports": "preview propose_recipe",
    "workspace.repairs": "plan_dataset_repair plan_repair",
    "workspace.withdrawals": "plan_withdrawal",
    "gates.browsing": "Browser",
    "workspace.policies": "publish_policy",
    "workspace.models": "register_model write_cases",
    "workspace.snapshot": "Snapshot",
    "workspace.attention": "attention",
    "workspace.graphs": "export_graph",
    "workspace.identities": "Key load_key new_key trust",
    "workspace.signing": "approve refuse revoke submit",
    "workspace.reviews": "review",
    "spec.statements": "Waiver",
    "spec.comparison": "compare_runs",
    "workspace.verification": "verify",
    "workspace.checking": "check",
    "workspace.bundles": "verify_bundle write_bundle",
    "workspace.cards": "export_card open_card quote_pair",
    "workspace.what_if": "WhatIf what_if",
}
_LAZY = {name: home for home, names in _HOMES.items() for name in names.split()}
__all__ = [
    "Absent",
    "Cancelled",
    "Mismatch",
    "NeedsData",
    "SpecauditError",
    "UnknownLayout",
    "__version__",
    *_LAZY,
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'specaudit' has no attribute {name!r}")
    return getattr(import_module(f"specaudit.{_LAZY[name]}"), name)
