"""What the operating system refuses, as a refusal of Remit's own."""

from collections.abc import Iterator
from contextlib import contextmanager

from remit.domain.refusals import Code, Refusal


@contextmanager
def refusing() -> Iterator[None]:
    """Turn a full disk or a missing permission into a refusal, so that no way in shows a traceback."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause, path = error.strerror or str(error), error.filename and str(error.filename)
        message = f"{cause}: {path}." if path else f"{cause}."
        raise Refusal(Code.SYSTEM_ERROR, message, "Mend that, then try again.", path=path) from error
