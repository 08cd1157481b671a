"""The files that Remit keeps in its home, beside the log."""

from typing import Protocol

from remit.domain.log.secret import Secret


class Traces(Protocol):
    def blank(self, secret: Secret) -> list[str]:
        """Clear `secret` from run logs and indexes, and name the files that held it."""
