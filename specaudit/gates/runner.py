"""Runs gates on a dataset under a policy."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic_core import to_json

from specaudit.errors import Cancelled, NeedsData, SpecauditError
from specaudit.gates.base import Context, Gate, Measurement, Setting
from specaudit.gates.catalogue import ALL_GATES, REWARD_GATES, gates_of, named_files
from specaudit.gates.figures import GateFigures, RunFigures, figures_of
from specaudit.gates.grading import grade, limits_of, required_of
from specaudit.gates.unpaired import as_pairs
from specaudit.records import Record, Run
from specaudit.spec.policy import GateSettings, Policy
from specaudit.spill import give_back_memory
from specaudit.store.blobs import digest_of
from specaudit.store.dataset import Dataset
from specaudit.store.records import sha256
from specaudit.store.trial import Trial
from specaudit.version import __version__
from specaudit.work import Progress, Task, side_by_side

_log = logging.getLogger("specaudit")


class Examination(NamedTuple):
    run: Run
    measurements: dict[str, Measurement]
    figures: RunFigures


def run_gates(
    dataset: Dataset | Trial,
    policy: Policy,
    only: Sequence[str],
    seed: int,
    setting: Setting,
    progress: Progress,
) -> Examination:
    """Run the gates in `only` and require them all. With none named, run every gate."""
    known = REWARD_GATES if isinstance(dataset, Trial) else gates_of(policy)
    shared: dict[object, Any] = {}

    def task(gate: Gate) -> Task[tuple[Measurement, GateFigures]]:
        def work(tick: Callable[[float], None]) -> tuple[Measurement, GateFigures]:
            give_back_memory()
            return _run_gate(gate, Context(dataset, seed, tick, policy, setting, shared, cleanup))

        return Task(gate.name, f"Checking {gate.name}", gate.cost, work, gate.after)

    with ExitStack() as cleanup:
        done = side_by_side(
            [task(gate) for name, gate in known.items() if name in only or not only], progress
        )
    figures = RunFigures(
        dataset=dataset.summary,
        gates={name: found for name, (_, found) in done.items()},
        only=list(only),
        not_run=[name for name in known if name not in done],
        seed=seed,
        basis=_basis(policy, setting),
        tool_version=__version__,
    )
    run = grade(figures, policy, _required(dataset, policy, setting))
    return Examination(run, {name: measurement for name, (measurement, _) in done.items()}, figures)


def regrade(figures: RunFigures, policy: Policy, setting: Setting) -> Run:
    """The run that the same data would give under this policy."""
    if figures.tool_version != __version__:
        raise NeedsData(f"these figures were measured by specaudit {figures.tool_version}")
    if figures.basis != _basis(policy, setting):
        raise NeedsData("the policy changes what is measured: a parameter, a slice or a gate of its own")
    return grade(figures, policy, required_of(policy))


def _basis(policy: Policy, setting: Setting) -> str:
    parts = (
        policy.model_dump(include={"slices", "custom"}, exclude={"custom": {"__all__": {"limit"}}}),
        [_parameters(gate, policy) for gate in ALL_GATES.values()],
        [digest_of(setting.files[name]) for name in named_files(policy) if name in setting.files],
    )
    return sha256(to_json(parts))


def _parameters(gate: Gate, policy: Policy) -> Record:
    return gate.parameters.model_validate(policy.gates.get(gate.name, GateSettings()).parameters)


def _required(dataset: Dataset | Trial, policy: Policy, setting: Setting) -> list[str]:
    """A reward that people will sign needs all its gates. Any other needs those that its evidence is for."""
    if isinstance(dataset, Dataset):
        return required_of(policy)
    given = dict.fromkeys(REWARD_GATES, len(dataset.replies) > 0)
    given |= {"hacks": not dataset.replies.is_honest.all(), "training": len(dataset.steps) > 0}
    return [name for name, is_given in given.items() if is_given or setting.stored]


def _measure(gate: Gate, context: Context[Any], parameters: object) -> Measurement:
    if isinstance(context.dataset, Trial):
        return gate.measure(context, parameters)
    if gate.reads_probes and (whole := context.dataset.with_probes):
        return replace(gate.measure(replace(context, dataset=whole, shared={}), parameters), dataset=whole)
    if not context.dataset.comparisons.unpaired or gate.unpaired == "as they are":
        return gate.measure(context, parameters)
    if gate.unpaired == "not at all":
        return Measurement(
            status="not_applicable",
            reason="Each reply was labelled alone, so there are no pairs to ask about.",
        )
    if (pairs := as_pairs(context.dataset)) is None:
        return Measurement(
            status="no_evidence", reason="Every reply has the same label. Collect the other kind too."
        )
    return replace(gate.measure(replace(context, dataset=pairs, shared={}), parameters), dataset=pairs)


def _run_gate(gate: Gate, context: Context[Any]) -> tuple[Measurement, GateFigures]:
    own, parameters = context.policy.custom.get(gate.name), _parameters(gate, context.policy)
    declared = GateFigures(
        question=gate.question,
        if_passed=gate.if_passed,
        parameters=own.model_dump(include={"sql", "plugin", "parameters"})
        if own
        else parameters.model_dump(),
        files={name: digest_of(context.setting.files[name]) for name in gate.files(parameters)},
    )
    try:
        measurement = _measure(gate, context, parameters)
        return measurement, figures_of(measurement, declared, limits_of(gate.name, context.policy))
    except (Cancelled, SpecauditError, MemoryError):
        raise
    except Exception as error:
        # The message may quote the data, so the record has only the kind of error.
        _log.debug("The %s gate crashed", gate.name, exc_info=True)
        whose = f"the plugin {own.plugin}" if own and own.plugin else "specaudit"
        reason = (
            f"The gate crashed ({type(error).__name__}). This is a fault in {whose}; --debug shows where."
        )
        return Measurement(), declared.model_copy(update={"status": "error", "reason": reason})
