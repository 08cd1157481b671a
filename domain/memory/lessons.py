"""The rules that make lessons from what was measured in a mission. No rule fires in an uneventful one."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from remit.domain.delegation.changes import ChangeStatus
from remit.domain.delegation.grades import OUT_OF_SCOPE, Outcome, PathClass
from remit.domain.delegation.learned_paths import MAX_TAUGHT_PATHS
from remit.domain.gates import GateResult
from remit.domain.limits import clip
from remit.domain.memory.events import Subject
from remit.domain.memory.mission_record import MissionRecord
from remit.domain.memory.state import Claim, claim_id_of, statement_of
from remit.domain.missions.letters import Phase, Reason
from remit.domain.ranking.kinds import FileKind, kind_of
from remit.domain.text import ENDS, sentences_of
from remit.domain.values import Value

MAX_LESSONS = 3
MAX_SENTENCES = 2
_NAME_BYTES = 120
_SAYING_BYTES = 400


class Fact(Value, frozen=True):
    claim_id: str
    """It follows from what was measured and not from the words, so that a later mission can observe the same fact."""
    text: str
    subject: Subject


def facts_of(record: MissionRecord) -> list[Fact]:
    """List what the mission teaches. The owner's words come first, since no later agent can find them elsewhere."""
    if record.mission.synthetic:
        return []
    rules = (_turned_down, _timed_out, _flaky_gate, _breached, _also_needed)
    distinct = {fact.claim_id: fact for fact in chain.from_iterable(rule(record) for rule in rules)}
    return list(islice(distinct.values(), MAX_LESSONS))


def contradicted(record: MissionRecord, nearby: Iterable[Claim]) -> Iterator[str]:
    """Give the id of each lesson that this mission disproves, learned or not. `nearby` are those of its paths."""
    mission = record.mission
    if mission.candidate is None or mission.synthetic:
        return
    if mission.runner_id and mission.reason is not Reason.TIMEOUT:
        yield _timeout_id(record)
    if mission.phase is Phase.LANDED and not mission.candidate.unlisted:
        changed = set(mission.candidate.paths)
        for claim in nearby:
            pair = claim.subject.paths
            if claim.claim_id == _pair_id(record, *pair) and pair[0] in changed and pair[1] not in changed:
                yield claim.claim_id


def _turned_down(record: MissionRecord) -> Iterator[Fact]:
    acts = {Phase.EXECUTING: "sent back", Phase.FAILED: "rejected"}
    for letter in reversed(record.owners_letters):
        if letter.phase in acts and letter.note and letter.note.strip():
            saying = clip(" ".join(sentences_of(letter.note)[:MAX_SENTENCES]), _SAYING_BYTES)
            claim_id = claim_id_of(record.mission.brain_id, "owner said", statement_of(letter.note))
            yield Fact(claim_id, f"The owner {acts[letter.phase]} {_work(record)}, saying: “{saying}”", _place(record))


def _timed_out(record: MissionRecord) -> Iterator[Fact]:
    mission = record.mission
    if mission.reason is Reason.TIMEOUT and mission.runner_id:
        runner = _phrase(record.letters[-1].author or record.worker or mission.runner_id)
        where = f"block {_phrase(record.block_name)}" if record.block_name else "this brain"
        text = f"The runner {runner} needs longer than its timeout on {where}: it was stopped during {_work(record)}."
        yield Fact(_timeout_id(record), text, Subject(block_id=mission.block_id, runner_id=mission.runner_id))


def _flaky_gate(record: MissionRecord) -> Iterator[Fact]:
    first: dict[tuple[str, str | None, str], GateResult] = {}
    for run in record.gate_runs:
        if first.setdefault((run.command, run.conditions, run.tree), run.result) is not run.result:
            order = "failed and then passed" if run.result is GateResult.GREEN else "passed and then failed"
            text = f"The gate `{_phrase(run.command)}` is flaky: it {order} on the same tree, during {_work(record)}."
            yield Fact(claim_id_of(record.mission.brain_id, "flaky", run.command), text, _place(record))


def _breached(record: MissionRecord) -> Iterator[Fact]:
    for graded in record.paths:
        if graded.path_class is PathClass.BREACH:
            text = f"The fence around {_phrase(graded.pattern or graded.path)} was breached during {_work(record)}."
            claim_id = claim_id_of(record.mission.brain_id, "breach", graded.pattern or graded.path)
            yield Fact(claim_id, text, _place(record))


def _also_needed(record: MissionRecord) -> Iterator[Fact]:
    """Name the unexpected files that sound work had to change. New files and tests come with any change."""
    debriefed = record.delegation and record.delegation.debriefed
    held_up = record.mission.candidate or (debriefed and debriefed.grade.outcome is not Outcome.FAILURE)
    if not held_up or record.mission.reason is Reason.REJECTED or len(record.paths) > MAX_TAUGHT_PATHS:
        return
    kept = (p for p in record.paths if p.status in (ChangeStatus.MODIFIED, ChangeStatus.TOUCHED))
    paths = [p for p in kept if kind_of(p.path) is not FileKind.TEST]
    aimed_at = (PathClass.EXPECTED_CHANGE, PathClass.IN_SCOPE)
    here = next((p.path for wanted in aimed_at for p in paths if p.path_class is wanted), None)
    for p in paths:
        if here and p.path_class in OUT_OF_SCOPE:
            text = f"Changes to {here} also needed {p.path}, which the packet had not expected to change."
            yield Fact(_pair_id(record, here, p.path), text, Subject((here, p.path), record.mission.block_id))


def _timeout_id(record: MissionRecord) -> str:
    mission = record.mission
    return claim_id_of(mission.brain_id, "timeout", mission.runner_id or "", mission.block_id or "")


def _pair_id(record: MissionRecord, *paths: str) -> str:
    return claim_id_of(record.mission.brain_id, "also needed", *paths)


def _place(record: MissionRecord) -> Subject:
    candidate = record.mission.candidate
    expected = record.delegation.packet.expected_change if record.delegation else ()
    return Subject(candidate.paths if candidate else expected, record.mission.block_id)


def _work(record: MissionRecord) -> str:
    title = record.mission.title
    return f"the work on “{_phrase(title)}”" if title else "the work"


def _phrase(text: str) -> str:
    """Fit someone's words inside a lesson's sentence, cut where they would start another."""
    first, *rest = sentences_of(text)
    return clip(first.rstrip(ENDS) + "…" * bool(rest) if rest or " " in first else first, _NAME_BYTES)
