"""Letters in the `m1nd-mission-letter-v0` form, which other tools emit."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Literal

from msgspec.structs import replace
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, JsonValue, ValidationError

from remit.domain.callers import Caller, admit_name
from remit.domain.instants import instant
from remit.domain.limits import MAX_TEXT_BYTES, clip, within
from remit.domain.missions import decide
from remit.domain.missions.candidates import came_back, candidate_of
from remit.domain.missions.letters import Capability, Decision, GateEvidence, Letter, Phase, Review, Seat, letter_id
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import admit_command, mask
from remit.projections.blocks import Blocks
from remit.projections.board import Board
from remit.service.app import App
from remit.service.brains.binding import Binding, bind
from remit.service.missions import warnings
from remit.service.missions.commands import Posted
from remit.service.missions.gate_runs import examine_commit
from remit.service.missions.lifecycle import append_events
from remit.service.missions.lookup import letters_of
from remit.service.validation import LOWER_CASE, problems_in

_Upper = BeforeValidator(lambda value: value.strip().upper() if isinstance(value, str) else value)
_Time = Annotated[
    datetime,
    # Left to pydantic, `20260113` would be seconds since 1970.
    BeforeValidator(lambda value: datetime.fromisoformat(value.strip().upper()) if isinstance(value, str) else value),
    AfterValidator(lambda moment: moment if moment.tzinfo else moment.replace(tzinfo=UTC)),
    Field(ge=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(9999, 1, 1, tzinfo=UTC)),
]
_Count = Annotated[int, Field(ge=0, lt=2**53)]
_ABSOLUTE = re.compile(r"/|~|[A-Za-z]:[\\/]|\\\\|file:")
_PATH_KEY = re.compile(r"(^|_)(paths?|refs?|files?|dir|root|cwd|worktree)$")


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class _Verdict(_Closed):
    decision: Annotated[Decision, _Upper]
    gist: str


class _Gate(_Closed):
    command: str
    exit_status: int = Field(ge=-255, le=255)
    artifact_hash: str


class ForeignLetter(_Closed):
    form: Literal["m1nd-mission-letter-v0"] = Field(alias="schema")
    mission_id: Annotated[str, Field(pattern=r"^msn_[0-9a-f]{12}$"), LOWER_CASE]
    mission_seq: int = Field(ge=1, lt=2**53)
    prev_letter_id: Annotated[str | None, LOWER_CASE] = None
    block_id: str
    brain_ref: str
    seat: Annotated[Seat, LOWER_CASE]
    runner_id: str | None = None
    capability: Annotated[Capability, LOWER_CASE]
    phase: Annotated[Phase, LOWER_CASE]
    verdict: _Verdict | None = None
    gate: _Gate | None = None
    receipt_candidate: dict[str, JsonValue] | None = None
    receipt: dict[str, JsonValue] | None = None
    packet_ref: str | None = None
    tokens_total: _Count
    started_at: _Time
    updated_at: _Time
    synthetic: bool | None = None


def post_foreign(app: App, caller: Caller, text: str) -> Posted:
    """Post a letter that another tool wrote."""
    foreign, own_id = parse(text)
    mission_id, binding = foreign.mission_id, bind(app, caller)
    _check_alone(foreign, binding)
    letter = _translate(app, caller, binding, foreign, own_id)

    with app.log.transaction() as log:
        mission = log.of(Board).missions.get(mission_id)
        known_ids = {each.letter_id for each in letters_of(log, mission_id)}
        events = decide.import_letter(mission, known_ids, mission_id, binding.brain.brain_id, letter, log.now)
        if mission and events and not letter.candidate:
            decide.check_mover(mission, caller)
        return Posted.of(append_events(log, mission_id, *events), repeated=None if events else letter)


def parse(text: str) -> tuple[ForeignLetter, str]:
    """Read a letter, and its id: the hash of the text or, if that was spread over lines, of its compact form."""
    within("letter", len(text.encode()), MAX_TEXT_BYTES)
    line = text.strip()
    try:
        letter = ForeignLetter.model_validate_json(line)
    except ValidationError as error:
        raise Refusal(
            Code.INVALID_PHASE if {each["loc"] for each in error.errors()} == {("phase",)} else Code.INVALID_INPUT,
            f"That is no m1nd-mission-letter-v0. {problems_in(error, 'letter')}.",
            "Mend it. A file holds one letter, in the form that the manual gives under missions.",
        ) from None
    if "\n" in line or "\r" in line:
        line = json.dumps(json.loads(line), separators=(",", ":"), ensure_ascii=False)
    return letter, letter_id(line.encode())


def _check_alone(letter: ForeignLetter, binding: Binding) -> None:
    """Refuse what is wrong with the letter itself, whatever its mission's state."""
    decide.check_landing(letter.phase, stamp=None)
    for field, value in _path_fields("", letter.model_dump(include={"brain_ref", "packet_ref", "receipt_candidate"})):
        if _ABSOLUTE.match(value):
            message = f"The letter's {field} is an absolute path, and letters travel between machines."
            raise Refusal(Code.ABSOLUTE_PATH, message, "Name the brain, and give paths from its root.", field=field)
    brain = binding.brain
    if letter.brain_ref.strip().casefold() not in (brain.name.casefold(), brain.brain_id):
        message = f"The letter is for another brain than this one, which is {brain.name}."
        raise Refusal(Code.BRAIN_MISMATCH, message, "Post it from that brain's checkout.", brain=brain.name)
    if letter.receipt:
        raise Refusal(Code.INVALID_PHASE, "A letter cannot bring a receipt: only the owner makes one.", "Leave it out.")


def _path_fields(name: str, value: JsonValue) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for inner, item in value.items():
            yield from _path_fields(inner, item)
    elif isinstance(value, list):
        for item in value:
            yield from _path_fields(name, item)
    elif isinstance(value, str) and _PATH_KEY.search(name):
        yield name, value.strip()


def _translate(app: App, caller: Caller, binding: Binding, letter: ForeignLetter, own_id: str) -> Letter:
    with app.log.read() as view:
        block = view.of(Blocks).named(binding.brain.brain_id, letter.block_id)
        earlier = view.events(letter.mission_id)
    if block is None and not letter.synthetic:
        named = mask(clip(letter.block_id, 80))
        raise Refusal(Code.UNKNOWN_BLOCK, f"This brain has no block {named!r}.", "See `remit block list`.", id=named)
    block_id = block.block_id if block else None
    verdict = Review(letter.verdict.decision, mask(letter.verdict.gist)) if letter.verdict else None
    gate = candidate = None
    if said := letter.gate:
        times = (instant(letter.started_at), instant(letter.updated_at))
        gate = GateEvidence(admit_command(said.command), said.exit_status, mask(said.artifact_hash), *times, True)
    if gate and letter.phase is Phase.MERGE_WAIT:
        revision = mask(str((letter.receipt_candidate or {}).get("commit") or "HEAD").replace("\0", ""))
        examined = examine_commit(app, binding.brain, binding.checkout, block_id, declared=True, revision=revision)
        warned = warnings.of_reported(app, binding.brain, binding.checkout.root, examined.work)
        candidate = replace(candidate_of(examined.work, gate), warnings=(*warned, *came_back(earlier, examined.work)))
    title = (verdict and verdict.gist) or f"{letter.capability} on {block.name if block else 'no block'}"
    return Letter(
        letter.phase,
        caller.agent,
        title=title if letter.mission_seq == 1 else None,
        block_id=block_id,
        branch=candidate.branch if candidate and not letter.synthetic else None,
        seat=letter.seat,
        capability=letter.capability,
        runner_id=admit_name(letter.runner_id) if letter.runner_id else None,
        verdict=verdict,
        gate=gate,
        candidate=candidate,
        packet_ref=letter.packet_ref and mask(letter.packet_ref),
        tokens_total=letter.tokens_total,
        synthetic=bool(letter.synthetic),
        letter_id=own_id,
        mission_seq=letter.mission_seq,
        prev_letter_id=letter.prev_letter_id,
        at=instant(letter.updated_at),
    )
