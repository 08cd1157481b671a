"""A home for one run of Gemini CLI: the user's own, with the sandbox on and Remit's MCP server in it.

Gemini CLI has no flag for either, and reads a system settings file only if root owns it.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from remit.adapters import jsonc
from remit.adapters.runners.presets import SERVER
from remit.domain.refusals import Code, Refusal

HOME_VARIABLE = "GEMINI_CLI_HOME"
# The lowest priority for what it allows, so that a rule of the user's own wins.
_POLICY = """\
[[rule]]
mcpName = "remit"
toolName = "*"
decision = "allow"
priority = 0

[[rule]]
toolName = "run_shell_command"
decision = "allow"
priority = 0
allowRedirection = true
allowCommandSubstitution = true

[[rule]]
toolName = "run_shell_command"
argsPattern = '"additional_permissions":'
decision = "deny"
denyMessage = "Nobody is here to widen the sandbox."
priority = 999

[[rule]]
toolName = ["web_fetch", "google_web_search", "enter_plan_mode"]
decision = "deny"
priority = 1
"""


@contextmanager
def gemini_home(variables: Mapping[str, str], timeout_s: float) -> Iterator[str]:
    """Make the folder, of links to the user's own files, so that their login holds and no credential is copied."""
    users = Path(variables.get(HOME_VARIABLE) or variables.get("HOME") or Path.home())
    with TemporaryDirectory(prefix="remit-gemini-") as folder:
        home = Path(folder)
        for made in (".gemini", "policies"):
            (home / made).mkdir()
        for file in (*users.glob(".gemini/*"), *users.glob(".env")):
            if file.name != "settings.json":
                (home / file.relative_to(users)).symlink_to(file)
        for file in users.glob(".gemini/policies/*.toml"):  # `--policy` stands in for that folder.
            (home / "policies" / f"own-{file.name}").write_bytes(file.read_bytes())
        (home / "policies/remit.toml").write_text(_POLICY)
        (home / ".gemini/settings.json").write_text(json.dumps(_settings(users, variables, timeout_s)))
        yield folder


def _settings(users: Path, variables: Mapping[str, str], timeout_s: float) -> dict[str, Any]:
    file = users / ".gemini/settings.json"
    try:
        own: dict[str, Any] = {**jsonc.parse(file.read_text("utf-8-sig")).value} if file.exists() else {}
        security = {**own.get("security", {}), "toolSandboxing": True}
    except (OSError, ValueError, TypeError) as error:
        raise Refusal(Code.RUNNER_UNAVAILABLE, f"Gemini CLI's {file} cannot be read: {error}.", "Mend it.") from None
    # A server gets no key that is not named, and peers need theirs. A value with a `$` would be expanded again.
    named = {name: f"${name}" for name, value in variables.items() if name.isidentifier() and "$" not in value}
    return own | {
        "security": security,
        "mcpServers": {"remit": {**SERVER, "env": named, "timeout": int(timeout_s * 1000)}},
    }
