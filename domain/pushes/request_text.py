"""The body that Remit proposes for a pull request. It holds the proof, and no prompt, report or output."""

from remit.domain.chain import Head
from remit.domain.landing.trailers import log_trailer
from remit.domain.limits import clip
from remit.domain.markdown import code_span
from remit.domain.missions.letters import Candidate, RedFirst

MAX_COMMAND_BYTES = 2_000


def request_body(
    mission_id: str, candidate: Candidate, log_id: str, head: Head, issue: str | None, *, flaky: bool
) -> str:
    """Write the body in Markdown. `issue` names the one that the work mends, such as `#12`."""
    gate = _code(clip(candidate.command, MAX_COMMAND_BYTES))
    verdict = "was reported green by a letter. Remit has not run it" if candidate.reported else "was green"
    proof = [
        f"The gate {gate} {verdict}.",
        *(["It is flaky: it has also been red on this tree."] if flaky else ()),
        *(["Its test fails without the fix."] if candidate.red_first is RedFirst.PROVEN else ()),
    ]
    facts = {
        "Commit": candidate.commit,
        "Tree": candidate.tree,
        "Finished": candidate.finished_at,
        "Hash of the output": candidate.output_hash,
    }
    paragraphs = (
        issue and f"Fixes {issue}",
        " ".join(proof),
        "\n".join(f"- {name}: {_code(value)}" for name, value in facts.items()),
        f"Remit-Mission: {mission_id}\n{log_trailer(log_id, head)}",
    )
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _code(text: str) -> str:
    """Quote a text as one span of code, so that nothing in it mentions a person or closes an issue."""
    return code_span(" ".join(text.split()))
