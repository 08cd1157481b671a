"""Each page of the Hall with 5,000 missions, against the same page with 50."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from starlette.testclient import TestClient

from benchmarks.figures import compared
from remit.adapters.bootstrap import Remit
from remit.adapters.hall.routes import PAGES, site
from remit.adapters.hall.state import Hall
from remit.domain.callers import Caller
from remit.domain.gates import Gate
from remit.domain.missions.candidates import candidate_of, evidence_of
from remit.domain.missions.decide import post
from remit.domain.missions.events import Opener
from remit.domain.missions.letters import Draft, Phase, Reason
from remit.domain.stamps import Stamp, StampOrigin
from remit.projections.board import Board
from remit.service.brains.binding import bind
from remit.service.missions.gate_runs import examine_commit
from remit.service.missions.lifecycle import append_events, append_letter, start_mission

FEW, MANY = 50, 5_000
TARGET = 2
ENDINGS = (Phase.MERGE_WAIT, *[Phase.EXECUTING] * 2, *[Phase.FAILED] * 2, *[Phase.LANDED] * 5)
"""Of each ten missions. So 500 candidates wait in the long log, and 5 in the short one."""
COMMITS = 16


def fill(app: Remit, root: Path, missions: int) -> str:
    """It gives the id of a waiting mission."""

    def git(*words: str) -> None:
        identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid")
        subprocess.run(["git", *identity, *words], cwd=root, check=True)

    root.mkdir()
    (root / "Makefile").write_text("test:\n\t@echo passed\n")
    git("init", "-q", "-b", "main")
    git("add", "-A")
    git("commit", "-qm", "Start")
    binding = bind(app, Caller(str(root)))
    evidence, candidates = evidence_of(app.gates.run(str(root), "HEAD", Gate("make test"))), []
    for number in range(COMMITS):
        git("switch", "-q", "--detach", "main")
        (root / f"module_{number}.py").write_text("value = 1\n" * 40)
        git("add", "-A")
        git("commit", "-qm", "Work")
        work = examine_commit(app, binding.brain, binding.checkout, None, declared=False).work
        candidates.append(candidate_of(replace(work, branch=None), evidence))
    git("switch", "-q", "main")

    for number in range(missions):
        ending, candidate = ENDINGS[number % len(ENDINGS)], candidates[number // len(ENDINGS) % COMMITS]
        with app.log.transaction() as log:
            opening = Draft(Phase.EXECUTING, f"agent-{number % 24}", title=f"Mend fault {number}")
            name = start_mission(app, log, binding.brain.brain_id, Opener.AGENT, opening).mission_id
            if ending in (Phase.MERGE_WAIT, Phase.LANDED):
                append_letter(log, name, Draft(Phase.MERGE_WAIT, gate=evidence, candidate=candidate))
            if ending is Phase.LANDED:
                stamp = Stamp(StampOrigin.UI, log.head)
                append_events(log, name, post(log.of(Board)[name], Draft(ending), log.now, stamp=stamp))
            elif ending is Phase.FAILED:
                append_letter(log, name, Draft(ending, reason=Reason.AGENT_FAILED))
            elif ending is Phase.MERGE_WAIT:
                waiting = name
    app.log.catch_up()
    return waiting


def signed_in(stack: ExitStack, hall: Hall) -> TestClient:
    client = TestClient(site(hall), base_url=hall.auth.site + hall.auth.root, headers={"origin": hall.auth.site})
    stack.enter_context(closing(client)).get(hall.auth.link())
    return client


def visitor(stack: ExitStack, folder: Path, missions: int) -> Callable[[str], None]:
    app = stack.enter_context(closing(Remit({"REMIT_HOME": str(folder / f"home-{missions}")})))
    waiting, hall = fill(app, folder / f"shop-{missions}", missions), Hall(app, 7364)
    client = signed_in(stack, hall)

    def visit(path: str) -> None:
        page = client.get(path.format(id=waiting)).raise_for_status()
        if "could not be read" in page.text:
            raise SystemExit(f"A section of {path} dropped out.")

    return visit


def main() -> int:
    paths = [path for path in (*PAGES, "/poll") if "{" not in path or path.startswith("/missions")]
    with tempfile.TemporaryDirectory(prefix="remit-bench-") as folder, ExitStack() as stack:
        visitors = [visitor(stack, Path(folder).resolve(), missions) for missions in (MANY, FEW)]
        figures = [
            compared(path, f"{FEW} missions", [partial(visit, path) for visit in visitors], TARGET) for path in paths
        ]
    print(*figures, sep="\n")
    return int(not all(figure.holds for figure in figures))


if __name__ == "__main__":
    sys.exit(main())
