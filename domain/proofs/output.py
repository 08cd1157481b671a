"""What the output of a failed command says about whose fault that is."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from remit.domain.gates import GateResult
from remit.domain.paths import with_folders
from remit.domain.secrets import NOT_RUN, mask
from remit.domain.stamps import digest
from remit.domain.text import uncoloured
from remit.domain.values import Value

_MAX_LINE = 400
_MAX_SYMPTOMS = 20
_ENDED_BY_A_PERSON = (129, 130, 143)
"""SIGHUP, SIGINT and SIGTERM."""
_SCRIPT = r"\.[cm]?[jt]sx?"

# A suite that could not be loaded is counted as a failure too, by unittest, node, Jest, Vitest and Go. It is no test.
_TEST_FAILED = (
    r"^(?! *Test (?:Suites|Files)\b).*\b[1-9]\d* (?:failed|failing|failures?)\b",
    r"^FAILED \S+::",  # pytest
    r"^ERROR: (?!setUp(?:Class|Module) )\w+ \((?!unittest\.loader\.)[\w.]+\)",  # unittest
    r"^ *(?:--- )?FAIL(?:ED)?: ",  # unittest, Go, Automake
    rf"^ *(?:not ok \d+ - |✖ (?=.*ms\)$))(?!.*{_SCRIPT}(?: \([\d.]+ms\))?$)",  # TAP, node
    r"^test \S+ \.\.\. FAILED$",  # cargo
    r"Tests run: \d+, Failures: (?:[1-9]|0, Errors: [1-9])",  # Maven
    r"\d+ assertions, 0 failures, [1-9]\d* errors",  # Minitest
    r"\bAssertion(?:Failed)?Error\b",
)
_CODE_IS_WRONG = (
    r"\b(?:Syntax|Indentation|Tab)Error\b",
    r"\berror(?: TS\d+:|\[E\d+\])|^error: could not compile|COMPILATION ERROR|Compilation failed",
    r"^\S+\.\w+:\d+:(?:\d+:| error)",
)
_MACHINE_FAILED = {
    "It could not reach the network. Fetch the project's dependencies in the primary checkout, or mend the proxy.": (
        r"[Cc]ould(?: not|n't) (?:resolve (?:host|proxy)|transfer artifact|GET '|fetch specs|reach host)",
        r"Temporary failure in name resolution|Network is unreachable|\b(?:ENOTFOUND|EAI_AGAIN|ENOTCACHED)\b",
        r'Get "https?://\S+": (?:dial tcp|proxyconnect)|module lookup disabled by GOPROXY=off',
        r"^error: failed to (?:download|get `)|you're using offline mode|(?:in|for) offline mode",
    ),
    "The disk is full. Free some space.": ("No space left on device|Disk quota exceeded",),
}
_INSTALL = "Install the project's dependencies in the primary checkout, or set `remit brain set --setup CMD`."
_LACKS = {
    (
        "The program {} was not found, or cannot be run. Install it, and run `remit brain set --record-env` in a "
        "shell that finds it; or have `remit brain set --setup CMD` install it."
    ): (
        r"(?:^|: )([^\s:]+): (?:command )?not found$",
        r"command not found: (\S+)",
        r"^(?:\S*sh: (?:(?:line )?\d+: )?|g?make\S*: |\S*env: )['\u2018]?([^\s:]+?)['\u2019]?: "
        r"(?:Permission denied|No such file|Command not found)",
        r"no such command: `(\S+)`|linker `(\S+)` not found|(rustup) could not choose|toolchain '(\S+)' is not inst",
        r"(JAVA_HOME) (?:is not set|is set to an invalid|environment variable is not defined)",
        r'exec: "(\S+)": executable file not found',
    ),
    f"The package {{}} is missing. {_INSTALL}": (
        r"No module named '?([\w.]+)",
        r"Cannot find (?:module|package|type definition file for) '([^']+)'",
        r"Failed to (?:resolve import|load url) \"?([^\s\"]+)",
        r"no matching package named `(\S+)`|can't find crate for `(\S+)`",
        r"(?:no required module provides|module providing|cannot find) package \"?([\w./-]+)",
        r"Could not find (?:artifact |gem ')?([\w.-]+(?:[:-]\d|:[\w.-]+:|(?<=\w)(?=[' ].* in locally installed)))",
        r"cannot load such file -- (\S+)|Could not find or load main class (\S+)",
    ),
    (
        "The file {} is missing. A gate runs in a fresh worktree: name an ignored file in `.worktreeinclude`, "
        "or have `remit brain set --setup CMD` make it."
    ): (
        r"[Nn]o such file or directory(?::|, \w+| @ \w+ -) '?([^'\s]+)",
        r"([^\s:'\"]+)['\"]?: (?:\[Errno 2\] )?[Nn]o such file",
        r"No rule to make target .([^']+)'",
    ),
}
# What make and npm print around any script, whatever it does.
_WRAPPING = r"^(?:g?make(?:\[\d+\])?: .*|npm (?:error|ERR!|warn|notice).*|> .*)$"
_TROUBLE = r"(?i)\bno\b|not\b|n't\b|denied|refused|failed to|invalid|missing|unable|unavailable|error|requires?\b"
_ASSERTION_FAILED = r"(?i)Assertion(?:Failed)?Error|assertion .*failed"
_NOT_OPENED = r"(?i)no such file|ENOENT"
_NOT_THERE = rf"{_NOT_OPENED}|not found|n(?:o|')t (?:exist|find|open)|No module named|No rule to make"
_IGNORED = (
    "It lacks `{}`, which git ignores. A gate runs in a fresh worktree: name that in `.worktreeinclude`, "
    "or have `remit brain set --setup CMD` make it."
)
# A script that asks for a program or a variable, or throws its errors away, may fail quietly for want of one.
_PROBES = (
    r"\b(?:command -v|which|type -[pP]) \w|/dev/null +2>&1|[2&]> */dev/null"
    r'|(?:\[|\btest) +(?:-[nz] +)?"?\$+\{?[A-Z]'
)
_FILE_TESTS = r"(?:(?:\[|(?<!! )\btest) +-[defrsx]|\bgrep|\bcmp|\bdiff) [^;&|\n]+"
_CLASH = (
    r"(?i)address (?:is )?already in use|EADDRINUSE|AddrInUse|\bport\b.*\b(?:in use|already allocated)"
    r"|database is locked|is being accessed by other users"
)
_VARYING = r"0x[0-9a-f]+|\d+|\btmp[\w.-]+"
_SAME_ON_BASE = "It fails in the same way without the work. See what it lacks with `remit doctor --gate`."


class Reading(Value, frozen=True):
    """How a command ended, as far as its status and output can tell."""

    result: GateResult
    remedy: str | None = None
    """What to do if the work is not at fault."""
    symptoms: tuple[str, ...] = ()
    """Digests of what went wrong, to compare with the base. There are none where the output settles it."""
    remark: str = ""
    """What Remit adds to the output."""


def lacks_variables(names: tuple[str, ...]) -> Reading:
    """A gate that lacks a named variable is not started: its tests might be skipped, or use another database."""
    listed = ", ".join(names)
    remedy = f"Set {listed} where Remit runs, in cron's line too, or undo `--env` with `remit brain set --no-env NAME`."
    return Reading(GateResult.UNRUNNABLE, remedy, remark=f"The gate needs {listed}, which is not set.\n")


def tells_of_a_clash(output: str) -> bool:
    """Whether a failure says that something else held its port or its database."""
    return bool(re.search(_CLASH, output))


def read_ending(
    script: str, status: int | None, output: str, timeout_s: float | None = None, absent: Sequence[str] = ()
) -> Reading:
    """Class how a command ended. `script` is the command with the recipes that it may call.

    `timeout_s` is the limit that it ran into. A change can cause a hang, so that is red.
    `absent` has the owner's ignored files and folders that the worktree lacked.
    """
    if status == 0:
        return Reading(GateResult.GREEN)
    if output.startswith(NOT_RUN):
        remedy = "Have the owner set it again and name its variable with `remit brain set --env NAME`."
        return Reading(GateResult.UNRUNNABLE, remedy)
    if timeout_s is not None:
        return Reading(GateResult.RED, remark=f"\nIt did not end within {timeout_s:g} s.\n")
    if status is None or (status in _ENDED_BY_A_PERSON and not _has(_TEST_FAILED, output)):
        return Reading(GateResult.INTERRUPTED)
    return _read_failure(script, output, status, absent)


def of_setup(found: Reading, setup: str, *, is_owners: bool) -> Reading:
    """A failed set-up is unrunnable. The work can break the owner's own, so that one is compared with the base."""
    if found.result is GateResult.INTERRUPTED:
        return found
    unrunnable = found.result is GateResult.UNRUNNABLE
    is_the_machine = found.remark or (unrunnable and not found.symptoms)
    symptoms = (digest(setup),) if is_owners and not is_the_machine else ()
    remedy = found.remedy if unrunnable else "Mend the set-up, or set another with `remit brain set --setup CMD`."
    return Reading(GateResult.UNRUNNABLE, remedy, symptoms, f"\nThe set-up failed: {setup}\n{found.remark}")


def _read_failure(script: str, output: str, exit_status: int, absent: Sequence[str]) -> Reading:
    """Tell why a command failed. The first that fits wins, so a failed assertion is red whatever else it printed."""
    text = "\n".join(line[:_MAX_LINE].rstrip() for line in uncoloured(output).splitlines())
    if _has(_TEST_FAILED, text):
        not_opened = "" if re.search(_ASSERTION_FAILED, text) else _lines_with(_NOT_OPENED, text)
        return _wanted(absent, not_opened) or Reading(GateResult.RED)
    if wanted := _wanted(absent, _lines_with(_NOT_THERE, text)):
        return wanted
    lacking, wrong = dict(_lacking(text)), _has(_CODE_IS_WRONG, text)
    remedy = next((remedy for remedy, signs in _MACHINE_FAILED.items() if _has(signs, text)), None)
    if remedy and (lacking or not wrong):
        return Reading(GateResult.UNRUNNABLE, remedy)
    if lacking:  # The work may be what removed it, or what asks for it.
        name, remedy = next(iter(lacking.items()))
        symptoms = tuple(map(digest, sorted(lacking)[:_MAX_SYMPTOMS]))
        return Reading(GateResult.UNRUNNABLE, remedy.format(f"`{mask(name)}`"), symptoms)
    if exit_status in (126, 127):  # The shell's own, in whatever language it speaks.
        return Reading(GateResult.UNRUNNABLE, next(iter(_LACKS)).format("that it names"), (digest(exit_status),))
    said = re.sub(_VARYING, "", re.sub(_WRAPPING, "", text, flags=re.M)).split()
    # A check has given its answer if it fails in silence, as `grep -q` does, or in its own words.
    words = {word for word in said if not re.search(r"\w[./]\w", word)}  # It may fill in a file's name.
    is_an_answer = all(word in script for word in words) and not re.search(_TROUBLE, " ".join(said))
    if wrong:
        return Reading(GateResult.RED)
    if is_an_answer and not re.search(_PROBES, script):
        return _wanted(absent, "\n".join(re.findall(_FILE_TESTS, script))) or Reading(GateResult.RED)
    return Reading(GateResult.RED, _SAME_ON_BASE, (digest((exit_status, sorted(said))),))


def _wanted(absent: Sequence[str], text: str) -> Reading | None:
    """Find an ignored file that `text` names, by its path or as a Python module."""
    names = {posixpath.normpath(word.rstrip(".")) for word in re.findall(r"[\w./@+-]+", text)}
    names |= {f"{module.replace('.', '/')}.py" for module in re.findall(r"No module named '([\w.]+)", text)}
    # A folder counts only by a path inside it, since its bare name, such as `build`, is also an ordinary word.
    names |= {f"{folder}/" for name in names for folder in with_folders(name)[:-1]}
    path = next((path for path in absent if path in names), None)
    return Reading(GateResult.UNRUNNABLE, _IGNORED.format(mask(path)), (digest(path),)) if path else None


def _lines_with(sign: str, text: str) -> str:
    return "\n".join(line for line in text.splitlines() if re.search(sign, line))


def _has(signs: tuple[str, ...], text: str) -> bool:
    return any(re.search(sign, text, re.M) for sign in signs)


def _lacking(text: str) -> Iterator[tuple[str, str]]:
    """Name what was not found, each with its remedy. A line names one thing."""
    for line in dict.fromkeys(text.splitlines()):
        if re.search(_TROUBLE, line):
            matches = ((re.search(sign, line), remedy) for remedy, signs in _LACKS.items() for sign in signs)
            if first := next(((found[found.lastindex or 0], remedy) for found, remedy in matches if found), None):
                yield first
