"""Text, files and moments as people give them on a command line."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import BinaryIO

import click

from remit.adapters.moments import EXAMPLES, parse_moment, parse_time
from remit.domain.instants import Instant
from remit.domain.limits import MAX_TEXT_BYTES, within
from remit.domain.refusals import Code, Refusal


@contextmanager
def opened(cwd: str, name: str) -> Iterator[BinaryIO]:
    """A file named relative to `cwd`, or standard input for `-`."""
    if name == "-":
        yield sys.stdin.buffer
    else:
        with open(os.path.join(cwd, os.path.expanduser(name)), "rb") as file:
            yield file


def read_bytes(cwd: str, name: str, what: str, limit: int = MAX_TEXT_BYTES) -> bytes:
    """Read at most one byte past the limit, so that an endless input is refused at once."""
    with opened(cwd, name) as file:
        data = file.read(limit + 1)
    within(what, len(data), limit)
    return data


def read_text(cwd: str, name: str, what: str, limit: int = MAX_TEXT_BYTES) -> str:
    try:
        return read_bytes(cwd, name, what, limit).decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        message = f"The {what} is not UTF-8 text, at byte {error.start}."
        raise Refusal(Code.INVALID_INPUT, message, "Save it as UTF-8.", file=name) from None


def text_argument(value: str, what: str) -> str:
    """The argument itself, or standard input for `-`."""
    return read_text("", "-", what) if value == "-" else value


def require_text(values: Iterable[object]) -> None:
    """Refuse an argument with stray bytes, which Python passes on as surrogates that nothing can store."""
    for value in values:
        if isinstance(value, tuple):
            require_text(value)
        elif isinstance(value, str) and value.encode(errors="ignore").decode() != value:
            raise Refusal(Code.INVALID_INPUT, "An argument is not UTF-8 text.", "Give it as UTF-8.")


class Choice(click.Choice[StrEnum]):
    """A member of an enum by its value, in any letter case. click itself would go by its name."""

    def __init__(self, members: Iterable[StrEnum]) -> None:
        super().__init__(list(members), case_sensitive=False)

    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return str(choice).casefold()


class _Moment(click.ParamType[int | Instant]):
    name = "moment"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> int | Instant:
        try:
            return parse_moment(value)
        except ValueError:
            self.fail(f"{value!r} is neither a position nor a time such as {EXAMPLES}", param, ctx)


class _Time(click.ParamType[Instant]):
    name = "time"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> Instant:
        try:
            return parse_time(value)
        except ValueError:
            self.fail(f"{value!r} is not a time such as {EXAMPLES}", param, ctx)


MOMENT = _Moment()
TIME = _Time()
