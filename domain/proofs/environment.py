"""Which variables a gate gets, and whose values. Any other could change its result, as `MAKEFLAGS=-i` does."""

import re
from collections.abc import Iterable, Mapping

from remit.domain.callers import AGENT_MARKERS
from remit.domain.gates import Gate
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import mask
from remit.domain.values import Value

_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")
_ADDRESSES = frozenset(
    {
        *(*_PROXIES, *map(str.lower, _PROXIES)),
        *("GOPROXY", "PIP_INDEX_URL", "UV_DEFAULT_INDEX", "NPM_CONFIG_REGISTRY", "npm_config_registry"),
    }
)
"""These can hold a password."""
LISTED = _ADDRESSES | {
    *("HOME", "USER", "LOGNAME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"),
    *("LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "NO_PROXY", "no_proxy"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"),
    *("PATH", "PYENV_ROOT", "UV_CACHE_DIR", "NVM_DIR", "VOLTA_HOME", "PNPM_HOME", "BUN_INSTALL"),
    *("CARGO_HOME", "RUSTUP_HOME", "GOROOT", "GOPATH", "GOMODCACHE", "GOCACHE"),
    *("JAVA_HOME", "MAVEN_HOME", "GRADLE_USER_HOME", "ANDROID_HOME", "DOTNET_ROOT", "SDKROOT"),
    *("GEM_HOME", "GEM_PATH", "RBENV_ROOT", "ASDF_DATA_DIR", "MISE_DATA_DIR"),
}
_SET_BY_THE_SHELL = frozenset({"PWD", "OLDPWD", "SHELL", "SHLVL", "TERM"})
_ONLY_FOR_SHOW = frozenset({"RUST_BACKTRACE", "RUST_LOG", "NO_COLOR", "FORCE_COLOR", "CLICOLOR", "COLUMNS", "PAGER"})
"""Tools mention these when they fail, though they change only what is printed."""
_LOGIN = r"^(\w+://)?(.*)@"
_MAX_NAMES_SHOWN = 5


class GateEnvironment(Value, frozen=True):
    variables: dict[str, str]
    """All that the gate is given."""
    deciding: dict[str, str]
    """The same without a proxy's password, which does not change a result."""
    missing: tuple[str, ...]
    """The named variables that the caller lacks."""
    private: tuple[str, ...]
    """What must not be kept of its output: each login, and each named value, whatever its variable is called."""


class EnvironmentChange(Value, frozen=True):
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    record: bool = False


def environment_of(gate: Gate, offered: Mapping[str, str]) -> GateEnvironment:
    """Give a gate the recorded values, and the caller's for the named variables. `offered` is the caller's environment.

    Until any are recorded the caller's stand in, and a landing that has others repeats the run.
    """
    listed = gate.recorded
    if listed is None:
        listed = recordable(offered) | ({"PATH": gate.search_path} if gate.search_path else {})
    deciding = listed | {name: offered[name] for name in gate.named if name in offered}
    # A password is never recorded, so it is the caller's, and only for the recorded address.
    logins = {name: offered[name] for name, value in recordable(offered).items() if listed.get(name) == value}
    missing = tuple(name for name in gate.named if name not in offered)
    users = (found[2] for name in _ADDRESSES & logins.keys() if (found := re.match(_LOGIN, logins[name])))
    private = (*(user.split(":", 1)[-1] for user in users), *(offered.get(name, "") for name in gate.named))
    return GateEnvironment(deciding | logins | {"AI_AGENT": "remit"}, deciding, missing, private)


def recordable(offered: Mapping[str, str]) -> dict[str, str]:
    """Pick the listed variables, with the user and password cut out of each address."""
    return {
        name: mask(re.sub(_LOGIN, r"\1", value)) if name in _ADDRESSES else value
        for name, value in sorted(offered.items())
        if name in LISTED and value.isprintable()
    }


def withheld_in(output: str, gate: Gate, offered: Mapping[str, str]) -> tuple[str, ...]:
    """Name the caller's variables that a gate did not get, and that its command or its output mentions."""
    words = set(re.findall(r"\b[A-Z][A-Z0-9_]{2,}\b", f"{gate.command}\n{output}"))
    names = words.intersection(offered) - LISTED - _SET_BY_THE_SHELL - _ONLY_FOR_SHOW - set(gate.named)
    return tuple(sorted(name for name in names if not _is_remits(name))[:_MAX_NAMES_SHOWN])


def names_after(named: Iterable[str], change: EnvironmentChange) -> tuple[str, ...]:
    """Change the list of named variables. A listed one stays the owner's, and so is never named."""
    names, removed = {*named, *map(_admit_name, change.added)} - LISTED, set(map(_admit_name, change.removed))
    if unknown := sorted(removed - names):
        next_move = "`remit brain set` shows those that are."
        raise Refusal(Code.INVALID_INPUT, f"{', '.join(unknown)} is not among the named variables.", next_move)
    return tuple(sorted(names - removed))


def records_anew(change: EnvironmentChange, *, sets_command: bool) -> bool:
    """Whether a change of settings records the owner's values. Not every one does, since any shell will do for most."""
    names_a_listed_one = not LISTED.isdisjoint(name.strip() for name in change.added)
    return change.record or sets_command or names_a_listed_one


def _admit_name(typed: str) -> str:
    """Refuse anything but a variable's name, without repeating it: it may be `NAME=secret`."""
    name = typed.strip()
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,127}", name) or mask(name) != name:
        next_move = "Give the name alone, as in `--env DATABASE_URL`, once for each. Its value is never stored."
        raise Refusal(Code.INVALID_INPUT, "That is not the name of a variable.", next_move)
    if _is_remits(name):
        message = f"{name} is for Remit itself, and no gate gets it."
        raise Refusal(Code.INVALID_INPUT, message, "Give the gate a variable of its own.", name=name)
    return name


def _is_remits(name: str) -> bool:
    return name.startswith("REMIT_") or name in AGENT_MARKERS
