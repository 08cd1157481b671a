"""A tool is a model of its arguments, described by its docstring, with one call to a use case.

Each imports its use case when it is called, since an agent's first step waits for the listing.
"""

from abc import abstractmethod
from asyncio import CancelledError
from enum import Enum, auto
from typing import Any, ClassVar

from anyio import from_thread
from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from remit.domain.callers import Caller
from remit.service.app import App


class Effect(Enum):
    """What a tool does to the world. Agent programs decide by it whether to ask their user first."""

    READS = auto()
    """It records only that it was called: the caller's beat, and which claims and feedback it was shown."""
    RECORDS = auto()
    """It appends to Remit's log, and changes nothing outside the home."""
    RUNS = auto()
    """It runs the project's code or another agent, outside the caller's sandbox, and may spend."""


class Tool(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, populate_by_name=True)
    name: ClassVar[str]
    effect: ClassVar[Effect]
    beats: ClassVar[bool] = True
    withheld: ClassVar[dict[str, str]] = {}
    """Options of the matching command that this tool lacks, each with the reason. They are refused, not ignored."""
    mistaken: ClassVar[dict[str, str]] = {}
    """Names that a model may give for an argument, each with the right one. Ignoring them would record a wrong fact."""

    agent: str | None = Field(None, description="Your name")
    worktree: str | None = Field(None, description="Your folder, if it is a worktree of your own")

    def __init_subclass__(cls, *, effect: Effect) -> None:
        """Have every tool state its effect, as in `class North(Tool, effect=Effect.READS)`."""
        cls.effect = effect

    @abstractmethod
    def run(self, app: App, caller: Caller) -> object: ...


def is_cancelled() -> bool:
    """Whether the client has cancelled the call that this thread serves, or has gone."""
    try:
        from_thread.check_cancelled()
    except CancelledError:
        return True
    return False


class _Terse(GenerateJsonSchema):
    """The listing rides in every prompt of every agent, so it says nothing that a model can do without."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        return super().default_schema(schema) if schema.get("default") else self.generate_inner(schema["schema"])


def input_schema(tool: type[Tool]) -> dict[str, Any]:
    """With enums and records inlined, since some hosts follow no `$ref`."""
    schema = tool.model_json_schema(schema_generator=_Terse)
    for field in schema["properties"].values():
        if reference := field.pop("$ref", None):
            field |= {"type": "string", "enum": schema["$defs"][reference.rpartition("/")[2]]["enum"]}
        elif reference := field.get("items", {}).get("$ref"):
            field["items"] = _essentials(schema["$defs"][reference.rpartition("/")[2]])
    return _essentials(schema)


def _essentials(schema: dict[str, Any]) -> dict[str, Any]:
    return {name: schema[name] for name in ("type", "properties", "required") if name in schema}
