"""A mission with the evidence on which the owner decides: its diff, its packet and its runs."""

from collections import defaultdict
from collections.abc import Iterable

from remit.domain.attempts.state import needs_work
from remit.domain.blocks.state import block_of
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.delegation.changes import Change
from remit.domain.delegation.grades import PathClass
from remit.domain.delegation.grading import classify
from remit.domain.delegation.packet import Packet
from remit.domain.feedback.events import LineComment, Side
from remit.domain.feedback.state import TrackedFeedback, current
from remit.domain.gates import GateRun
from remit.domain.landing.decide import subject_of
from remit.domain.landing.review import FileDiff
from remit.domain.missions.events import LetterPosted
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.review.comments import CommentFate, FollowedComment
from remit.domain.review.lines import lines_of
from remit.domain.runners.events import Runner
from remit.domain.stamps import StampOrigin
from remit.domain.values import Value
from remit.projections.attempts import Attempts
from remit.projections.blocks import Blocks
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.delegation.lookup import load_delegation
from remit.service.missions.lookup import find_mission
from remit.service.missions.runs import landing_runs
from remit.service.ports.log import View
from remit.service.queries.attempts import OpenAttempt, open_attempts
from remit.service.queries.diff_review import DiffReview, Listing
from remit.service.queries.landing_preview import LandingPreview, LandingPreviews, Rival
from remit.service.queries.mission import MissionView, mission_view
from remit.service.queries.mission_states import MissionStates
from remit.service.queries.questions import Question, questions
from remit.service.queries.runs import RunNode, tree_of
from remit.service.queries.sections import Sections
from remit.service.runners.trust import usable

LOG_CHARACTERS = 20_000


class ClassedFile(Value, frozen=True):
    diff: FileDiff
    block: str | None
    path_class: PathClass | None
    """None where the mission has no packet to class it against."""
    listing: Listing


class MissionReview(Value, frozen=True):
    mission: MissionView
    stamps: dict[str, StampOrigin]
    """How each of the owner's letters was stamped, by its id."""
    preview: LandingPreview | None
    rivals: list[Rival]
    files: list[ClassedFile]
    feedback: list[TrackedFeedback]
    """What still bears on the mission."""
    followed: list[tuple[FollowedComment, Listing]]
    """The comments in that."""
    landing_runs: list[GateRun]
    packet: Packet | None
    run_trees: list[RunNode]
    open_attempts: list[OpenAttempt]
    questions: list[Question]
    log_tail: str | None
    runners: list[Runner]
    """Those that the owner could start on it now."""


class PlacedComments(Value, frozen=True):
    beside: dict[tuple[str, Side, int], list[LineComment]]
    """Those that stand in the diff, by their path, side and last line."""
    apart: list[tuple[FollowedComment, Listing]]


def mission_review(states: MissionStates, typed: str, sections: Sections, *, most_files: int) -> MissionReview:
    app, view = states.app, states.view
    found, read = find_mission(view, OWNERS_SIGHT, typed), sections.read
    mission, previews = mission_view(states, found, OWNERS_SIGHT, sections), LandingPreviews(app, view)
    name, delegation_id = mission.mission_id, mission.delegation_id
    preview = previews.of(found) if found.candidate else None
    packet = read("the packet", lambda: load_delegation(view, delegation_id).packet) if delegation_id else None
    posted = (event for event in view.events(name) if isinstance(event, LetterPosted))
    diffs = tuple((preview.files if preview else mission.files) or ())[:most_files]
    reader, feedback = DiffReview(app, view, found), current(mission.feedback, found)
    listings = read("the files", lambda: reader.listings(diffs)) or [Listing(lines_of(each.patch)) for each in diffs]
    return MissionReview(
        mission=mission,
        stamps={event.letter.letter_id: event.stamp.origin for event in posted if event.stamp},
        preview=preview,
        rivals=read("other candidates", lambda: previews.rivals(preview) if preview else []) or [],
        files=_classed(view, mission, zip(diffs, listings, strict=True), packet),
        feedback=feedback,
        followed=[reader.with_listing(reader.followed(comment)) for each in feedback for comment in each.comments],
        landing_runs=landing_runs(view, name),
        packet=packet,
        run_trees=read("the runs", lambda: [tree_of(view, run_id) for run_id in mission.run_ids]) or [],
        open_attempts=read("the attempts", lambda: open_attempts(app, view, [found.brain_id], name)) or [],
        questions=[each for each in questions(view, [found.brain_id]) if each.mission_id == name],
        log_tail=read("the log", lambda: _log_tail(app, name)) if mission.attempts and view is view.present else None,
        runners=read("the runners", lambda: _runners_for(app, view, mission)) or [],
    )


def placed_comments(app: App, view: View, review: MissionReview, unsent: Iterable[LineComment]) -> PlacedComments:
    """Place the owner's unsent comments beside their lines or, if those are not shown, apart."""
    mission, beside, apart = review.mission, defaultdict(list), []
    reader, listings = DiffReview(app, view, mission), {file.listing.path: file.listing for file in review.files}
    waiting = mission.candidate.commit if mission.candidate and mission.phase is Phase.MERGE_WAIT else None
    for comment in unsent:
        quoted, listing = reader.quoted(comment), listings.get(comment.path)
        if quoted is None:
            apart.append(FollowedComment(comment, CommentFate.NOT_IN_DIFF))
        elif comment.commit != waiting:
            apart.append(reader.followed(quoted))
        elif listing and comment.last in (0, *(line.number(comment.side) for line in listing.lines)):
            beside[comment.path, comment.side, comment.last].append(comment)
        else:
            apart.append(FollowedComment(quoted))
    return PlacedComments(dict(beside), [reader.with_listing(each) for each in apart])


def rejection(view: View, typed: str, shown: str | None) -> tuple[Mission, str | None]:
    """Give a mission, and the subject of its waiting candidate unless that is no longer the one that was `shown`."""
    mission = find_mission(view, OWNERS_SIGHT, typed)
    subject = subject_of(mission) if mission.phase is Phase.MERGE_WAIT else None
    return mission, subject if shown in (None, subject) else None


def _classed(
    view: View, mission: Mission, diffs: Iterable[tuple[FileDiff, Listing]], packet: Packet | None
) -> list[ClassedFile]:
    blocks, files = view.of(Blocks).of_brain(mission.brain_id), []
    for diff, listing in diffs:
        block = block_of(blocks, diff.path)
        classes = [classify(Change(path, diff.status), packet).path_class for path in diff.paths] if packet else []
        # A renamed file is the one that the packet knew by its old path, unless it was moved into a fence.
        path_class = PathClass.BREACH if PathClass.BREACH in classes else next(iter(classes), None)
        files.append(ClassedFile(diff, block.name if block else None, path_class, listing))
    return files


def _runners_for(app: App, view: View, mission: Mission) -> list[Runner]:
    idle = needs_work(mission) and not mission.synthetic
    is_taken = not all(each.gives_way for each in view.of(Attempts).open_for(mission.mission_id))
    if view is not view.present or not idle or is_taken:
        return []
    held, builders = view.of(Runners).held(view.now), usable(app, view, view.of(Brains)[mission.brain_id])
    return [each for each in builders if each.spec.may_build and each.runner_id not in held]


def _log_tail(app: App, mission_id: str) -> str:
    return "".join(app.programs.read_log(mission_id, lambda: False))[-LOG_CHARACTERS:]
