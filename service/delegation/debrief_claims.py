"""The claims that a debrief leaves."""

from remit.domain.delegation.events import Debriefed
from remit.domain.delegation.learned_paths import Learned, lesson_of, missed_paths, needed_paths, weight_of
from remit.domain.delegation.packet import Packet
from remit.domain.notes import ClaimKind
from remit.service.memory.authoring import author_claim
from remit.service.ports.log import Transaction

UNNAMED_GRADER = "grader"


def learn(log: Transaction, packet: Packet, outcome: Debriefed) -> Learned:
    """Findings go under the sub-agent's name, and the lesson under the grader's. A clean, silent run leaves none."""
    grade = outcome.grade

    def claim(text: str, author: str | None, kind: ClaimKind, paths: tuple[str, ...]) -> str:
        source = outcome.delegation_id
        return author_claim(log, outcome.brain_id, text, author, kind=kind, paths=paths, source=source).claim_id

    about = needed_paths(grade) or packet.expected_change
    claims = [claim(finding, outcome.subagent, ClaimKind.CODE, about) for finding in outcome.findings]
    lesson = lesson_of(packet.task, grade)
    return Learned(
        claims=tuple(dict.fromkeys(claims)),
        # It is needed by the next task that expects the same files, and so would miss the same ones.
        lesson=lesson and claim(lesson, outcome.grader or UNNAMED_GRADER, ClaimKind.PROCESS, packet.expected_change),
        taught=missed_paths(grade) if weight_of(grade.outcome, grade.caveats) else (),
    )
