"""The copies of text that Remit keeps in files beside the log."""

from collections.abc import Callable, Iterator
from typing import Protocol

from remit.domain.log.secret import Secret
from remit.domain.secrets.spans import Span


class Traces(Protocol):
    def find(self, secret: Secret) -> Iterator[tuple[str, str, list[Span]]]:
        """Give each file that holds the secret: its path in the home, its text, and where the secret stands."""

    def blank(self, secret: Secret, is_filed: Callable[[str], bool]) -> list[str]:
        """Clear the secret from those files, and name them. `is_filed` says whether the log has a report, by its id."""
