"""Fetching a runner's secrets from where its spec says, at each call, so that Remit stores none."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from remit.adapters.process.supervision import supervise
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.events import OutageKind, Runner
from remit.domain.runners.spec import SecretSource, filled
from remit.domain.secrets import SECRET_NAMES
from remit.domain.secrets.known import MAX_VALUE_CHARACTERS
from remit.service.ports.processes import Stop

COMMAND_TIMEOUT_S = 60
_MAX_FILE_BYTES = 256 * 1024
_SETTING = r"""(?m)^[ \t]*(?:export[ \t]+)?{}[ \t]*=[ \t]*(?:"(.*?)"|'(.*?)'|([^\s=]\S*)|$)"""


def secret_variables(runner: Runner, variables: Mapping[str, str], stop: Stop) -> dict[str, str]:
    """Give the runner's secrets as variables, with one more that names them, so that whatever it starts masks them."""
    found = {source.name: _value(runner, source, variables, stop) for source in runner.spec.secrets}
    return found | {SECRET_NAMES: " ".join(found)} if found else {}


def _value(runner: Runner, source: SecretSource, variables: Mapping[str, str], stop: Stop) -> str:
    """Take the line `NAME=value`, or else the whole text. No refusal quotes what was read."""
    folder = os.path.dirname(runner.file)
    try:
        data = _read(source.file, folder) if source.file else _printed(source.command, folder, variables, stop)
        text = data.decode("utf-8-sig").replace("\r\n", "\n").strip()
        if settings := re.findall(_SETTING.format(source.name), text):
            text = "".join(settings[-1])
        elif re.search(r"(?m)^[ \t]*(?:export[ \t]+)?[A-Z][A-Z0-9_]*[ \t]*=[ \t]*[^\s=]", text):
            raise ValueError("its source sets only other variables")
        if not text or "\0" in text or len(text) > MAX_VALUE_CHARACTERS:
            raise ValueError("its source holds no usable value" if text else "its source is empty")
    except UnicodeDecodeError:
        raise _missing(runner, source, "its source is not UTF-8 text") from None
    except (OSError, ValueError) as error:
        raise _missing(runner, source, str(error)) from None
    return text


def _read(file: str, folder: str) -> bytes:
    path = Path(folder, os.path.expanduser(file.replace("{spec_dir}", folder)))
    if not path.is_file():  # Reading a pipe would wait for ever.
        raise ValueError(f"there is no file {path}")
    with path.open("rb") as opened:
        return opened.read(_MAX_FILE_BYTES)


def _printed(command: tuple[str, ...], folder: str, variables: Mapping[str, str], stop: Stop) -> bytes:
    arguments = filled(command, {"spec_dir": folder})
    ended = supervise(arguments, folder, dict(variables), COMMAND_TIMEOUT_S, apart=True, stop=stop, masks=False)
    if ended.status != 0:
        fate = "did not end" if ended.status is None else f"exited with status {ended.status}"
        raise ValueError(f"`{' '.join(command)}` {fate}")
    return ended.stdout


def _missing(runner: Runner, source: SecretSource, cause: str) -> Refusal:
    message = f"{runner.name} cannot get its secret {source.name}: {cause}."
    next_move = f"Mend that, or `[secrets]` in {runner.file}."
    return Refusal(Code.RUNNER_UNAVAILABLE, message, next_move, outage=OutageKind.SECRET)
