"""The form of one task, in a plan's file or a tool call. An unknown key is refused: a misspelt fence would be none."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict


def _as_name(value: object) -> object:
    """Take a number as a name too, since people number their tasks."""
    return str(value).strip() if type(value) in (str, int) else value


_Name = Annotated[str, BeforeValidator(_as_name)]
_Names = Annotated[tuple[_Name, ...], BeforeValidator(lambda value: [value] if type(value) in (str, int) else value)]


class TaskForm(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    key: _Name
    title: str
    brief: str | None = None
    after: _Names = ()
    paths: _Names = ()
    fences: _Names = ()
    runner: _Name | None = None
