"""A user's machine with the three real programs: a scratch home, dummy keys, and no network but a scripted model."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from tests.hosts import model

URL = f"http://127.0.0.1:{model.PORT}"
KEYS = {name: f"dummy-{name.lower()}" for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY")}
PROGRAMS = ("claude", "codex", "gemini")
PAIRS = tuple(zip(PROGRAMS, (*PROGRAMS[1:], PROGRAMS[0]), strict=True))
"""Each program once on either side."""
LIMIT_S = 400
_CODEX_SETTINGS = f"""\
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features = {{ plugins = false, remote_plugin = false, apps = false, daemon_auto_start = false }}
# The test's folders are under /tmp, and must be as read-only as a real home is.
sandbox_workspace_write.exclude_slash_tmp = true
model_providers.scripted = {{ name = "scripted", env_key = "OPENAI_API_KEY", base_url = "{URL}/v1" }}
"""
_GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}
HEADLESS = {
    "claude": ("claude", "--output-format", "json", "--permission-mode", "acceptEdits", "-p"),
    # A scripted model is quicker than a server's start, which Codex waits for only if it is required.
    "codex": ("codex", "exec", "--json", "-s", "workspace-write", "-c", "mcp_servers.remit.required=true"),
    "gemini": ("gemini", "-o", "json", "--approval-mode", "yolo", "-p"),
}
"""How a person starts each program on a prompt, which comes last."""


@dataclass
class Ended:
    status: int
    stdout: str
    stderr: str
    requests: list

    def told(self, cue):
        """All that the agent on this script had been told by its last turn, with its tools' results, as JSON text."""
        requests = [each["request"] for each in self.requests if each["cue"] == cue]
        assert requests, f"No agent began {cue!r}.\n{self.stdout}\n{self.stderr}"
        return json.dumps(requests[-1])

    def succeeded(self):
        assert self.status == 0, self.stdout + self.stderr
        return self

    def json(self):
        return json.loads(self.succeeded().stdout)


class Machine:
    def __init__(self, folder, scratch, programs):
        self.folder, self.home = folder, folder / "user"
        for name in (".codex", ".gemini", ".claude", "../bin", "../models"):
            (self.home / name).mkdir(exist_ok=True)
        (self.home / ".codex/config.toml").write_text(_CODEX_SETTINGS)
        (self.home / ".gemini/settings.json").write_text(json.dumps(_GEMINI_SETTINGS))
        for name, program in programs.items():
            (folder / "bin" / name).symlink_to(program)
        self.variables = KEYS | {
            "PATH": f"{folder / 'bin'}:{os.environ['PATH']}",
            "HOME": str(self.home),
            "REMIT_HOME": os.environ["REMIT_HOME"],
            "TMPDIR": scratch,  # Codex makes no helper programs in a home that lies under it.
            "GIT_CONFIG_NOSYSTEM": "1",
            "ANTHROPIC_BASE_URL": URL,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "GOOGLE_GEMINI_BASE_URL": URL,
            "METADATA_SERVER_DETECTION": "none",
        }

    def remit(self, cwd, *arguments, scripts=None):
        return self.run(cwd, ["remit", "--json", *arguments], scripts)

    def agent(self, program, cwd, scripts):
        """Run a program on the first script's cue."""
        with self.working(program, cwd, scripts, hold=False) as finish:
            return finish().succeeded()

    def working(self, program, cwd, scripts, *, hold=True):
        """Start a program, and keep it from its last message until it is told to finish."""
        return self._started(cwd, [*HEADLESS[program], next(iter(scripts))], scripts, hold=hold)

    def run(self, cwd, command, scripts=None):
        with self._started(cwd, command, scripts) as finish:
            return finish()

    def trust(self, program, cwd):
        """Do what the user does when a program asks whether it may run hooks here."""
        if program == "gemini":
            (self.home / ".gemini/trustedFolders.json").write_text(json.dumps({str(self.folder): "TRUST_FOLDER"}))
        elif program == "codex":
            listed = self.run(cwd, [sys.executable, Path(__file__).with_name("codex_hooks.py")]).json()
            with (self.home / ".codex/config.toml").open("a") as settings:
                for hook in listed:
                    settings.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')

    @contextmanager
    def _started(self, cwd, command, scripts, *, hold=False):
        """Start a command in a network namespace of its own, and give the function that waits for its end."""
        folder = Path(mkdtemp(dir=self.folder / "models"))
        (folder / "scripts.json").write_text(json.dumps(scripts or {"": [say(model.IDLE)]}))
        (folder / "requests.jsonl").touch()
        if hold:
            (folder / model.HOLD).touch()
        apart = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
        with (folder / "stdout").open("w") as stdout, (folder / "stderr").open("w") as stderr:
            process = subprocess.Popen(
                [*apart, sys.executable, "-P", model.__file__, folder, *command],
                cwd=cwd,
                env=self.variables,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )

        def finish():
            (folder / model.HOLD).unlink(missing_ok=True)
            status = process.wait(LIMIT_S)
            stdout, stderr, requests = ((folder / n).read_text() for n in ("stdout", "stderr", "requests.jsonl"))
            return Ended(status, stdout, stderr, [json.loads(line) for line in requests.splitlines()])

        try:
            deadline = time.monotonic() + LIMIT_S
            while hold and not (folder / model.HELD).exists():
                assert process.poll() is None, finish()
                assert time.monotonic() < deadline
                time.sleep(0.1)
            yield finish
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()


def write(path, text):
    return "write", path, text


def shell(command, **more):
    """`more` are further arguments of the program's own shell tool."""
    return "shell", command, more


def tool(name, /, **arguments):
    """Call one of Remit's MCP tools."""
    return "tool", name, arguments


def sub_agent(name, task):
    """The two steps that start a sub-agent and wait for it."""
    return ("spawn", name, task), ("wait",)


def follow_up(name, task):
    """The two steps that give one of Codex's sub-agents more to do, and wait for it."""
    return ("follow_up", name, task), ("wait",)


def say(text):
    return "say", text


def report(text):
    """A sub-agent's last message."""
    return "report", text


def refuse(status, /, **error):
    """The service answers with an error."""
    return "refuse", status, error
