"""Composing a packet, and putting it on the record."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from remit.domain.callers import Caller, admit_name
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.delegation import decide
from remit.domain.delegation import packet as packets
from remit.domain.delegation.companions import companions_for
from remit.domain.delegation.events import Delegated
from remit.domain.delegation.excerpts import ROWS, Opening, first_rows, openings_of, with_code, without_code
from remit.domain.delegation.packet import Budget, Context, Packet
from remit.domain.delegation.packet_budget import fit, scope_of, staleness_of
from remit.domain.delegation.place_marks import Lines, mark
from remit.domain.delegation.prompt import likely_paths, likely_places, render_anchors
from remit.domain.delegation.read_only import told_only_to_read
from remit.domain.limits import clip, within
from remit.domain.narrow_tests.command import narrow_command
from remit.domain.narrow_tests.project import Project
from remit.domain.notes import Note
from remit.domain.paths import is_glob
from remit.domain.ranking.survey import Companion, Query, Survey
from remit.domain.secrets import admit, admit_required, is_erased
from remit.domain.values import Value
from remit.projections.calibration import Calibrations
from remit.service import blocks
from remit.service.app import App
from remit.service.brains.binding import Binding, bind
from remit.service.brains.proof import gate_of
from remit.service.delegation.excerpts import reader_of, with_excerpts
from remit.service.memory.packet_claims import FittingClaims, claims_for, record_served
from remit.service.ports.log import Transaction
from remit.service.ranking import with_brain_context


class DelegateRequest(Value, frozen=True):
    task: str
    paths: tuple[str, ...] = ()
    seeds: tuple[str, ...] = ()
    fences: tuple[str, ...] = ()
    budget: Budget = Budget()
    subagent: str | None = None
    with_task: bool = True
    """False where the prompt will follow one that already holds the task."""
    waits: bool = False
    """It has no worktree until it is rebound, and does not expire meanwhile."""
    mission_id: str | None = None
    block_id: str | None = None
    runner_id: str | None = None
    gate: str | None = None
    """The gate to name, where the caller has already chosen it."""


class PacketDraft(Value, frozen=True):
    """A packet that is composed, and not yet on the record."""

    event: Delegated
    claims: FittingClaims

    @property
    def packet(self) -> Packet:
        return self.event.packet


def delegate(app: App, caller: Caller, request: DelegateRequest) -> Packet:
    """Compose and record a packet. Only the prompt that is returned has the code of its excerpts."""
    draft = compose_packet(app, caller, request)
    with app.log.transaction() as log:
        packet = record_packet(log, draft)
    shown = with_excerpts(app, packet, packet.prompt_markdown, packet.binding.workspace_root)
    return replace(packet, prompt_markdown=shown)


def compose_packet(app: App, caller: Caller, request: DelegateRequest) -> PacketDraft:
    """Compose a packet for the worktree that holds `caller.cwd`. It is slow, so call it with no lock."""
    request.budget.check()
    subagent = None if request.subagent is None else admit_name(request.subagent)
    binding, query = _query(app, caller, request)
    brain, checkout = binding.brain, binding.checkout
    snapshot, baseline = app.changes.snapshot_and_baseline(checkout, query.fences)
    survey = app.codemap.survey(checkout, snapshot, query)
    with app.log.read() as view:
        now = view.now
        block = blocks.main_block(view, brain.brain_id, survey.expected_change)
        gate = gate_of(app, brain, block, checkout.root)
        command = request.gate or (gate.command if gate else None)
        likeliest = likely_paths(survey)
        claims = claims_for(
            app,
            view,
            brain,
            query.task,
            likeliest,
            root=checkout.root,
            mission_id=request.mission_id,
            block_id=request.block_id or (block.block_id if block else None),
            runner_id=request.runner_id,
        )
        calibration = view.of(Calibrations).of(brain.brain_id)
    read, notes = reader_of(app, checkout.root), claims.memory + claims.process
    read_only = request.mission_id is None and told_only_to_read(query.task, subagent)
    command = None if is_erased(command) else command
    companions = () if read_only else _companions(app, checkout, query, survey, notes)
    whole = Packet(
        delegation_id=app.new_id("dlg"),
        task=query.task,
        masked=query.task != without_code(request.task),
        subagent=subagent,
        created_at=now,
        expires_at=None,
        binding=packets.Binding(brain.name, brain.brain_id, checkout.root),
        staleness=staleness_of(snapshot, survey),
        anchors=survey.anchors,
        scope=scope_of(query, survey, companions),
        expected_change=survey.expected_change,
        known_static_dependents=survey.dependents,
        tests=survey.tests,
        gate=command,
        context=Context(claims.memory, claims.process),
        sufficiency=survey.sufficiency,
        honest_gaps=(*survey.gaps, *_unmatched_fences(app, checkout, query.fences)),
        calibration=calibration,
        parameters=survey.parameters,
        budget=request.budget,
        read_only=read_only,
        places=survey.places,
        test_command=None if read_only else _test_command(app, checkout.root, survey, command),
        similar_commits=survey.similar_commits,
        companions=companions,
    )
    packet = fit(whole, _openings(survey, snapshot, read), with_task=request.with_task)
    event = decide.delegate(packet, baseline, caller.agent, request.mission_id, request.waits)
    marks = tuple(mark(place, read(place.path)) for place in packet.places)
    return PacketDraft(replace(event, place_marks=marks), claims)


def record_packet(log: Transaction, draft: PacketDraft) -> Packet:
    """Append a composed packet as one event, dated now."""
    event = decide.redate(draft.event, log.now)
    log.append(event)
    packet = event.packet
    record_served(log, draft.claims, packet.context.memory + packet.context.process, draft.event.agent)
    return packet


def anchors_prompt(app: App, caller: Caller, task: str) -> str:
    """Where to look, for an agent that only reads. It is not graded, so nothing is appended."""
    binding, query = _query(app, caller, DelegateRequest(task))
    snapshot, read = app.changes.snapshot(binding.checkout), reader_of(app, binding.checkout.root)
    survey = app.codemap.survey(binding.checkout, snapshot, query)
    excerpts = [each.excerpt() for each in first_rows(_openings(survey, snapshot, read), ROWS[0])]
    return with_code(render_anchors(survey.anchors, survey.places, excerpts), excerpts, read)


def _query(app: App, caller: Caller, request: DelegateRequest) -> tuple[Binding, Query]:
    task = without_code(admit_required(request.task, "task"))
    typed = (*request.paths, *request.seeds, *request.fences)
    within("list of paths, seeds and fences", len(typed), packets.MAX_PATTERNS, "entries")
    binding = bind(app, caller)

    def rooted(path: str) -> str:
        return app.places.repository_path(binding.checkout, caller.cwd, admit(path, "path"))

    def seed(name: str) -> str:
        """A seed is a symbol unless it names something on disk."""
        on_disk = app.places.exists(name if name.startswith("/") else f"{caller.cwd}/{name}")
        return rooted(name) if on_disk else admit(name, "seed")

    query = Query(
        task=task,
        seeds=tuple(dict.fromkeys(map(seed, request.seeds))),
        scope=tuple(dict.fromkeys(map(rooted, request.paths))),
        fences=tuple(map(rooted, request.fences)),
    )
    with app.log.read() as view:
        return binding, with_brain_context(view, binding.brain.brain_id, query)


def _openings(survey: Survey, snapshot: Snapshot, read: Callable[[str], Lines | None]) -> tuple[Opening, ...]:
    places = likely_places(survey.places, survey.anchors)
    return openings_of(places, read, lambda path: None if path in snapshot.dirty else snapshot.head)


def _companions(
    app: App, checkout: Checkout, query: Query, survey: Survey, notes: Sequence[Note]
) -> tuple[Companion, ...]:
    def is_there(path: str) -> bool:
        return path not in survey.expected_change and app.places.exists(f"{checkout.root}/{path}")

    return companions_for(query.task, survey.companions, notes, (*query.fences, *survey.forbidden), is_there)


def _test_command(app: App, root: str, survey: Survey, gate: str | None) -> str | None:
    project = Project(partial(app.places.source, root), lambda folder: app.places.names(f"{root}/{folder}"), gate)
    return narrow_command(project, survey.tests, survey.expected_change)


def _unmatched_fences(app: App, checkout: Checkout, fences: Sequence[str]) -> Iterator[str]:
    """Name the fences that match no path, since a mistyped one would silently guard nothing. They are still kept."""
    idle = [fence for fence in fences if not is_glob(fence) and not app.places.exists(f"{checkout.root}/{fence}")]
    if idle:
        yield f"Fenced, but not in this worktree: {clip(', '.join(idle), 120)}."
