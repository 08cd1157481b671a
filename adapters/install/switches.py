"""The settings with which a program turns Remit's hooks or its server off, though both are installed."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from remit.adapters.install.entries import NAME
from remit.adapters.install.programs import Program, places
from remit.adapters.install.trust import setting
from remit.domain.checkouts import Checkout
from remit.domain.refusals import Refusal

_HOOKS, _SERVER = "Remit's hooks", "Remit's MCP server"


@dataclass(frozen=True)
class Switch:
    name: str
    turns_off: str
    is_off: Callable[[object], bool]


def _is_false(value: object) -> bool:
    return value is False


def _names(value: object) -> list[str]:
    return list(map(str, value)) if isinstance(value, list) else []


_SWITCHES = {
    Program.CLAUDE: (Switch("disableAllHooks", _HOOKS, lambda value: value is True),),
    Program.CODEX: (
        Switch("features.hooks", _HOOKS, _is_false),
        Switch(f"mcp_servers.{NAME}.enabled", _SERVER, _is_false),
    ),
    Program.GEMINI: (
        Switch("hooksConfig.enabled", _HOOKS, _is_false),
        Switch("hooksConfig.disabled", _HOOKS, lambda value: any(n.endswith(" hook gemini") for n in _names(value))),
        Switch("mcp.allowed", _SERVER, lambda value: bool(value) and NAME not in _names(value)),
        Switch("mcp.excluded", _SERVER, lambda value: NAME in _names(value)),
    ),
    Program.OPENCODE: (Switch(f"mcp.{NAME}.enabled", _SERVER, _is_false),),
}


def switched_off(program: Program, here: Checkout | None) -> Iterator[tuple[Switch, Path]]:
    """Find the switches that are off in a worktree, each with the file that has the last word on it."""
    files = _ranked_files(program, here)
    for switch in _SWITCHES.get(program, ()):
        for file in files:
            with suppress(Refusal):  # The program cannot read it either.
                if (value := setting(file, *switch.name.split("."))) is not None:
                    if switch.is_off(value):
                        yield switch, file
                    break


def _ranked_files(program: Program, here: Checkout | None) -> list[Path]:
    """List the files that a program reads. A worktree's own outrank the team's, and those the user's."""
    own = [place.file for place in places(program, here)]
    teams = [Path(here.root, ".claude/settings.json")] if here and program is Program.CLAUDE else []
    return list(dict.fromkeys([*own, *teams, *(place.file for place in places(program, None))]))
