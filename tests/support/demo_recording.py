"""Records the log with which `remit demo` starts. Run `python -m tests.support.demo_recording` to make it anew.

Only the owner ratifies, so the demo cannot. Here the tests' stand-in for the owner does, through the Hall's use case.
"""

import tempfile
from contextlib import closing
from pathlib import Path

from freezegun import freeze_time

from remit.adapters.bootstrap import Remit
from remit.adapters.demo import project
from remit.adapters.demo.stage import Stage
from remit.adapters.demo.story import RECORDING
from remit.domain.brains.events import Clone
from remit.domain.log.export import to_line
from remit.service.brains.registration import register
from tests.support.owner import Owner

CLONE = Clone("recording", "/demo/toolbox/.git", "/demo/toolbox", "")
"""On a host of its own, so that no user's Remit looks for it."""


def record(folder):
    stage = Stage(folder)
    stage.start_repository(project.files())
    # A log's time never goes back, so the recording must be older than any user's clock.
    with freeze_time("2025-01-01"), closing(Remit({"REMIT_HOME": str(stage.home), "REMIT_HOST": "recording"})) as app:
        register(app, app.places.locate(str(stage.repository)), CLONE)
        Owner(app).ratify()
        return b"".join(to_line(entry) + b"\n" for entry in app.log.entries())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        RECORDING.write_bytes(record(Path(folder)))
