"""A user's machine with the three real programs: a scratch home, dummy keys, and no network but a scripted model."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from tests.hosts import model

URL = f"http://127.0.0.1:{model.PORT}"
KEYS = {name: f"dummy-{name.lower()}" for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY")}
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
    "codex": ("codex", "exec", "--json", "-s", "workspace-write"),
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

    def json(self):
        assert self.status == 0, self.stdout + self.stderr
        return json.loads(self.stdout)


class Machine:
    def __init__(self, folder, programs):
        self.folder, self.home = folder, folder / "user"
        for name in (".codex", ".gemini", ".claude", "../bin", "../tmp", "../models"):
            (self.home / name).mkdir(exist_ok=True)
        (self.home / ".codex/config.toml").write_text(_CODEX_SETTINGS)
        (self.home / ".gemini/settings.json").write_text(json.dumps(_GEMINI_SETTINGS))
        for name, program in programs.items():
            (folder / "bin" / name).symlink_to(program)
        self.variables = KEYS | {
            "PATH": f"{folder / 'bin'}:{os.environ['PATH']}",
            "HOME": str(self.home),
            "REMIT_HOME": os.environ["REMIT_HOME"],
            "TMPDIR": str(folder / "tmp"),  # Codex makes no helper programs in a home that lies under it.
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
        ended = self.run(cwd, [*HEADLESS[program], next(iter(scripts))], scripts)
        assert ended.status == 0, ended.stdout + ended.stderr
        return ended

    def run(self, cwd, command, scripts=None):
        with self.started(cwd, command, scripts) as finish:
            return finish()

    @contextmanager
    def started(self, cwd, command, scripts=None):
        """Start a command in a network namespace of its own, and give the function that waits for its end."""
        folder = Path(mkdtemp(dir=self.folder / "models"))
        (folder / "scripts.json").write_text(json.dumps(scripts or {"": [say("Nothing to do.")]}))
        (folder / "requests.jsonl").touch()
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
            status = process.wait(LIMIT_S)
            stdout, stderr, requests = ((folder / n).read_text() for n in ("stdout", "stderr", "requests.jsonl"))
            return Ended(status, stdout, stderr, [json.loads(line) for line in requests.splitlines()])

        try:
            yield finish
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()


def write(path, text):
    return "write", path, text


def shell(command):
    return "shell", command


def tool(name, /, **arguments):
    """Call one of Remit's MCP tools."""
    return "tool", name, arguments


def sub_agent(name, task):
    """The two steps that start a sub-agent and wait for it."""
    return ("spawn", name, task), ("wait",)


def say(text):
    return "say", text


def report(text):
    """A sub-agent's last message."""
    return "report", text
