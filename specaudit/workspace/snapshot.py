"""A workspace at one moment: each dataset's standing, the graph, and SQL over both."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from specaudit.errors import Mismatch, SpecauditError
from specaudit.lineage.graph import Graph, training_data
from specaudit.lineage.views import QUERIES as QUERIES, VIEWS as VIEWS, Facts, at_risk, outdated
from specaudit.signoff.rules import Approvals, Standing, is_signed
from specaudit.signoff.signers import Signers
from specaudit.spec.entries import DatasetVersion, Entry, Gated, ModelVersion, RunEntry
from specaudit.spec.rewards import RewardVersion
from specaudit.spec.rounds import RoundEntry
from specaudit.spec.statements import SignOff
from specaudit.spec.wording import WORDS, counted, listed
from specaudit.store.files import BYTE_ORDER_MARK, FilePath, read_text
from specaudit.store.git import committed_records, vanished_records
from specaudit.store.records import sha256
from specaudit.work import Progress, keeping_objects, silent
from specaudit.workspace.folder import Workspace

if TYPE_CHECKING:
    from specaudit.lineage.console import Answer, Console


def read_signers(workspace: Workspace, path: FilePath | None = None) -> Signers:
    """By default the workspace's own list, which whoever can commit can change."""
    if path is None and not workspace.signers_file.exists():
        return Signers()
    file = Path(path or workspace.signers_file)
    return Signers.parse(read_text(file, "list of signers").removeprefix(BYTE_ORDER_MARK), str(file))


class Snapshot:
    def __init__(self, workspace: Workspace, signers: FilePath | None = None) -> None:
        self.workspace, self.ledger = workspace, workspace.ledger()
        self.signers = read_signers(workspace, signers)
        self.approvals = Approvals(self.ledger, self.signers, damage=self._damage)
        self._standings: dict[str, Standing] = {}

    def standing(self, dataset: Gated | str) -> Standing:
        dataset = self.ledger.gated(dataset) if isinstance(dataset, str) else dataset
        if dataset.digest not in self._standings:
            found = self.approvals.standing(dataset)
            if found.state == "approved" and self.vanished:
                why = (
                    f"{self.vanished[0]} was committed and has vanished. It may be a revocation: "
                    "restore it from git."
                )
                found = replace(found, state="broken", why=why)
            self._standings[dataset.digest] = found
        return self._standings[dataset.digest]

    @cached_property
    def vanished(self) -> list[str]:
        """Records that are in git's history, and no longer here."""
        return vanished_records(self.workspace.root, committed_records(self.workspace.root, None))

    def current_run(self, dataset: Gated) -> RunEntry | None:
        """The run that holds its approval, or else its latest."""
        standing = self.standing(dataset)
        return standing.run if standing.state == "approved" else next(iter(self.ledger.runs(dataset)), None)

    @cached_property
    def graph(self) -> Graph:
        with keeping_objects():
            return Graph.of(self.ledger, self._status)

    def built_on(self, reference: str) -> Graph:
        return self.graph.built_on(self._node(reference))

    def downstream_of(self, reference: str) -> Graph:
        digest = self._node(reference)
        return self.graph.only({digest, *self.graph.downstream(digest)})

    def touched_by(self, spec: str, clause: str) -> Graph:
        return self.graph.touched_by(spec, clause)

    def outdated(self) -> list[tuple[str, str, str, str, str]]:
        """The rows of the view `outdated`."""
        return list(outdated(self._facts))

    def at_risk(self) -> list[tuple[str, str, str, str, str | None, str]]:
        """The rows of the view `at_risk`."""
        return list(at_risk(self._facts))

    def sql(self, query: str, limit: int | None = 1000, progress: Progress = silent) -> "Answer":
        return self._console.query(query, limit, progress)

    @cached_property
    def _facts(self) -> Facts:
        return Facts(self.graph, self.workspace.records.result, self.current_run)

    @cached_property
    def _console(self) -> "Console":
        from specaudit.lineage.console import Console  # slow to load

        def tables(name: str) -> dict[str, Path]:
            paths = {
                one.name: self.workspace.data.table(one.tables[name])
                for one in self.ledger.all(DatasetVersion)
            }
            for dataset, path in paths.items():
                if self.workspace.data.state(path) == "altered":
                    raise Mismatch(
                        f"the data of {dataset} has been altered",
                        place=str(path),
                        hint="Restore it from a backup.",
                    )
            return {
                dataset: path for dataset, path in paths.items() if path.is_file() and not path.is_symlink()
            }

        return Console(self._facts, tables)

    def _node(self, reference: str) -> str:
        record = self.ledger.anything(reference)
        if record.digest not in self.graph.nodes:
            raise SpecauditError(
                f"a {record.kind} is not part of the graph",
                hint="Name a spec, rubric, dataset, run or model.",
            )
        return record.digest

    def _damage(self, dataset: Gated, run: RunEntry) -> str:
        result, data = self.workspace.records.result_path(run.result), self.workspace.data
        if not result.is_file() or sha256(result.read_bytes()) != run.result:
            return "the run's result is altered or gone"
        return "a data file has been altered" * any(
            data.state(path) == "altered" for path in data.files(dataset)
        )

    def _status(self, record: Entry | SignOff) -> tuple[str, str]:
        if isinstance(record, SignOff):
            state = {"approve": "approved", "refuse": "refused", "revoke": "revoked"}.get(
                record.decision.action, "signed"
            )
            return state if self.approvals.is_trusted(record) else "untrusted" if is_signed(
                record
            ) else "broken", record.decision.message
        if isinstance(record, DatasetVersion):
            standing = self.standing(record)
            return standing.state, f"{counted(record.profile.comparisons, 'comparison')}. {standing.why}"
        if isinstance(record, RewardVersion):
            standing = self.standing(record)
            return standing.state, f"{record.source.title.capitalize()}. {standing.why}"
        if isinstance(record, RunEntry):
            return record.verdict, record.headline
        if isinstance(record, RoundEntry):
            kind = "Simulated " * record.simulated + record.purpose
            return (
                "closed" if self.ledger.closing(record) else "open",
                f"{kind.capitalize()} round of {counted(record.prompts, 'prompt')}. {record.message}".strip(),
            )
        if isinstance(record, ModelVersion):
            return self._model_status(record)
        return "latest" if self.ledger.is_latest(record) else "superseded", record.message

    def _weakness(self, dataset: Gated) -> str:
        state, run = self.standing(dataset).state, self.current_run(dataset)
        return "fail" if state in ("approved", "unsigned") and run and run.verdict == "fail" else state

    def _model_status(self, model: ModelVersion) -> tuple[str, str]:
        data = [self.ledger.maybe(digest, Gated) for digest in training_data(self.ledger, model)]
        risky = [
            f"{one.name} ({WORDS[self._weakness(one)].lower()})" if one else "data whose record is gone"
            for one in data
            if not one or self._weakness(one) != "approved"
        ]
        passed, failed, untested = model.counts()
        state = (
            "deviates"
            if failed
            else "untested"
            if not passed
            else "partly_tested"
            if untested
            else "conforms"
        )
        detail = f"{model.type.title()} model, {model.conformance}."
        return ("at_risk", f"{detail} It rests on {listed(risky)}.") if risky else (state, detail)
