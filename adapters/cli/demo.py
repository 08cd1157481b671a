"""`remit demo`."""

import os
import shlex
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import click
from msgspec.structs import replace

from remit.adapters.bootstrap import Remit
from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, command
from remit.adapters.cli.screen import Tone, Toned
from remit.adapters.demo.stage import Stage

_LABEL_WIDTH = 15


@command(beats=False)
@click.option("--keep", is_flag=True, help="Keep the scratch home and repository.")
@click.option("--no-open", is_flag=True, help="Print the Hall's link, and open no browser.")
def demo(call: Call, keep: bool, no_open: bool) -> None:
    """Watch the whole loop, in a scratch home: from a bug report to a proven fix, and a small plan.

    On a terminal it ends in the Hall, where you can land the fix. It touches nothing of yours.
    """
    from remit.adapters.demo.story import Story
    from remit.adapters.hall.launch import at_terminal

    stage, narrator = Stage(Path(tempfile.mkdtemp(prefix="remit-demo-"))), _Narrator(silent=call.as_json)
    try:
        shown = Story(stage, narrator).tell()
        if keep:
            shown = replace(shown, home=str(stage.home), repository=str(stage.repository))
        narrator.chapter("The last step is the owner's: no command, and no agent, can land it")
        if call.as_json or not at_terminal(call.caller):
            call.answer(shown, lambda _: narrator.remark("In your own terminal, the demo opens the Hall for that."))
        else:
            _open_hall(call, stage, shown.mission_id, open_browser=not no_open)
        narrator.end()
    finally:
        if keep:
            where = f"REMIT_HOME={shlex.quote(str(stage.home))} remit -C {shlex.quote(str(stage.repository))} board"
            screen.say("Kept. Look around with:", where, err=True)
        else:
            shutil.rmtree(stage.folder, ignore_errors=True)


def _open_hall(call: Call, stage: Stage, mission_id: str, *, open_browser: bool) -> None:
    from remit.adapters.hall.launch import serve

    def say(text: str) -> None:
        screen.say("\n".join(f"   {line}".rstrip() for line in text.split("\n")))
        sys.stdout.flush()

    os.environ.clear()  # Whatever the Hall starts must find the scratch home too.
    os.environ.update(stage.environment)
    with closing(Remit()) as app:
        caller = replace(call.caller, cwd=str(stage.repository))
        serve(app, caller, page=f"/missions/{mission_id}", open_browser=open_browser, say=say)


class _Narrator:
    def __init__(self, silent: bool) -> None:
        self._silent = silent
        self._chapters = 0

    def chapter(self, title: str) -> None:
        self._chapters += 1
        if not self._silent:
            screen.heading(f"\n{self._chapters}. {title}")

    def remark(self, text: str) -> None:
        self._say(*(["  "] if self._chapters else []), Toned(text, Tone.QUIET))

    def command(self, words: str) -> None:
        self._say("  ", Toned(f"$ {words}", Tone.NAME))

    def result(self, label: str, text: str) -> None:
        self._say("    ", Toned(label.ljust(_LABEL_WIDTH), Tone.GOOD), text)

    def diff(self, lines: list[str]) -> None:
        for line in lines:
            if line.startswith("+++ b/"):
                self._say("    ", line.removeprefix("+++ b/"))
            else:
                self._say("    ", Toned(line, Tone.GOOD if line.startswith("+") else Tone.BAD))

    def end(self) -> None:
        self._say("\nNext, to put your own agents on the record:", Toned("remit install", Tone.NAME))

    def _say(self, *parts: object) -> None:
        if not self._silent:
            screen.say(*parts)
