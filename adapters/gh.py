"""The `Forge` port, through the owner's own `gh`."""

import re
import subprocess

from remit.adapters.git import program as git
from remit.adapters.process.supervision import Ended, supervise
from remit.domain.pushes.forges import ForgeRepository
from remit.domain.refusals import Code, Refusal
from remit.service.ports.processes import Stop
from remit.service.ports.remotes import OpenRequest

TIMEOUT_S = 60
_LOGIN_TIMEOUT_S = 10
_SAID_CHARACTERS = 500
_SETTINGS = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1", "GH_PAGER": "", "GH_DEBUG": "0"}
_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_LINK = re.compile(rb"^https?://\S+/pull/\d+$", re.M)


class Gh:
    def why_not(self, repository: ForgeRepository) -> str | None:
        variables, host = git.environment(_SETTINGS), repository.host
        if host not in ("github.com", variables.get("GH_HOST")):  # gh would send these to any host that it is given.
            variables = {name: value for name, value in variables.items() if name not in _TOKENS}
        command, nothing = ("gh", "auth", "token", "--hostname", host), subprocess.DEVNULL
        try:
            asked = subprocess.run(
                command, env=variables, stdin=nothing, stdout=nothing, stderr=nothing, timeout=_LOGIN_TIMEOUT_S
            )
        except OSError:
            return "gh is not installed."
        except subprocess.TimeoutExpired:
            return "gh does not answer."
        return f"gh is not logged in to {host}." if asked.returncode else None

    def open_request(
        self, into: ForgeRepository, base: str, head: str, title: str, body: str, stop: Stop | None = None
    ) -> OpenRequest:
        # With a head named, gh neither pushes nor forks.
        options = (f"--repo={into.address}", f"--base={base}", f"--head={head}", f"--title={title}")
        ended = _gh("pr", "create", *options, text=body, stop=stop)
        existed = ended.status != 0 and b"already exists" in ended.stderr
        if link := _LINK.search(ended.stderr if existed else ended.stdout):
            return OpenRequest(link[0].decode(errors="replace"), existed)
        raise _failed(ended)

    def comment(self, link: str, text: str, stop: Stop | None = None) -> None:
        if (ended := _gh("pr", "comment", link, text=text, stop=stop)).status != 0:
            raise _failed(ended)


def _gh(*arguments: str, text: str, stop: Stop | None) -> Ended:
    """Run gh outside any repository, so that it goes by nothing but its arguments."""
    command = ("gh", *arguments, "--body-file=-")
    return supervise(command, "/", git.environment(_SETTINGS), TIMEOUT_S, stdin=text.encode(), apart=True, stop=stop)


def _failed(ended: Ended) -> Refusal:
    said = "gh gave no answer." if ended.status is None else f"gh said: {ended.tail(_SAID_CHARACTERS).strip()}"
    return Refusal(Code.FORGE_FAILED, said, "See `gh auth status`.")
