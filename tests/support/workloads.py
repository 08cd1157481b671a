"""What the workers of the fault tests do. Each tells only what Remit has acknowledged."""

import ctypes
import json
import os
import resource
import signal
from itertools import count
from unittest.mock import patch

from remit.adapters.bootstrap import Remit
from remit.adapters.git import landings, targets
from remit.adapters.runners.programs import HostPrograms
from remit.domain.stamps import Act, Stamp, StampOrigin, Verb
from remit.projections.presences import Roster
from remit.service.attempts.worker import work
from remit.service.owner import landing, landing_recovery
from tests.support.chains import beat
from tests.support.owner import Owner
from tests.support.reports import DISCOUNT, add

_PR_CAPBSET_DROP, _CAP_DAC_OVERRIDE = 24, 1


def first_use(tell, number, remit):
    tell(remit(f"--agent=agent{number}", "mission", "open", f"Work {number} in shop")["mission_id"])


def once(tell, _number, remit, *command):
    tell(remit(*command))


def mixed_commands(tell, number, remit, contested):
    remit = remit.as_agent(f"agent{number}")
    debrief = remit.run("--json", "debrief", contested, "--outcome=success", "--touched=shop/prices.py")
    tell(("debrief", json.loads(debrief.stdout).get("refused")))
    mission_id = remit("mission", "open", f"Work {number} in shop")["mission_id"]
    tell(("stream", mission_id))
    match number % 4:
        case 0:
            tell(("stream", remit("presence", "beat", "--path", "shop/cart.py")["presence_id"]))
        case 1:
            tell(("stream", remit("memory", "add", f"Shelf {number} holds the prices.")["claim_id"]))
        case 2:
            remit("mission", "post", mission_id, "--phase", "failed")
        case 3:
            tell(("stream", "rpt_" + add(remit, f"{DISCOUNT}, in case {number}")))
            assert remit("sweep", *(["--rebuild"] if number % 8 == 3 else []))["failures"] == []


def append_pairs(tell, name):
    app = Remit()
    for number in count():
        with app.log.transaction() as log:
            log.of(Roster)
            beat(log, f"{name}-{number}-a")
            beat(log, f"{name}-{number}-b")
        tell(log.head)


def repeat(tell, remit, *command):
    while True:
        tell(remit(*command))


def report_and_sweep(tell, remit, name):
    for number in count():
        tell({"report_id": add(remit, f"{DISCOUNT}, says {name} of case {number}"), "charters": []})
        tell(remit("sweep"))


def land(tell, mission_id):
    """A git that it started may outlive it, so it leads a process group that the test can wait for."""
    os.setpgrp()
    owner = Owner(Remit())
    tell(os.getpid())
    tell(owner.land(mission_id).landed_commit)


def land_and_die(_tell, moment, *subjects):
    """Land a batch, and be killed at one of its steps."""

    def die(*_, **__):
        os.kill(os.getpid(), signal.SIGKILL)

    def then_die(step):
        return lambda *args, **options: die(step(*args, **options))

    steps = {
        "queued": (landing, "land", die),
        "gating": (landing.LineGates, "_kept", die),
        "one commit made": (landings, "make_commit", then_die(landings.make_commit)),
        "stamped": (targets, "advance", die),
        "files updated": (targets, "_update_files", then_die(targets._update_files)),
        "target moved": (targets, "advance", then_die(targets.advance)),
        "one receipt written": (landing_recovery, "append_events", then_die(landing_recovery.append_events)),
    }
    app = Remit()
    with app.log.read() as view:
        stamp = Stamp(StampOrigin.UI, view.head, Act(Verb.LAND, subjects))
    with patch.object(*steps[moment]):
        (batch,) = landing.queue(app, subjects, stamp)
        landing.land(app, batch)


def spawn(tell, remit, mission_id):
    """It is the attempt's worker too, so that a kill can fall anywhere from the claim to the candidate."""
    os.setpgrp()
    with patch.object(HostPrograms, "start_worker", lambda _, attempt_id, log, **__: work(Remit(), attempt_id)):
        tell(os.getpid())
        tell(remit("mission", "spawn", mission_id, "--runner", "fixer"))


def on_a_disk_with_room_for(size):
    """For `preexec_fn`. No file can then grow past `size`, which is how a full disk looks to a process."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def heeding_permissions():
    """For `preexec_fn`. Root writes anywhere, unless it gives that up."""
    if os.getuid() == 0:
        assert ctypes.CDLL(None).prctl(_PR_CAPBSET_DROP, _CAP_DAC_OVERRIDE, 0, 0, 0) == 0
