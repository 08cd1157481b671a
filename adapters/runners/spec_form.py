"""The form of a runner's file. An unknown key is refused, since a mistyped limit would be no limit."""

import re
import tomllib
from typing import Annotated, Self

import msgspec
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from remit.domain.instants import DAY
from remit.domain.limits import clip
from remit.domain.missions.letters import Capability
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.spec import MAX_DEPTH, NO_PEER, Format, Mode, Spec
from remit.domain.secrets import admit_command, mask
from remit.service.validation import LOWER_CASE, problems_in

MAX_DESCRIPTION_BYTES = 500
MAX_RETRIES = 20
_NEXT_MOVE = "Mend the file; its keys are in the manual, under runners."


def _command(arguments: tuple[str, ...]) -> tuple[str, ...]:
    if not arguments or not arguments[0].strip() or any("\0" in argument for argument in arguments):
        raise ValueError('give a program and its arguments, as in ["python", "agent.py"]')
    admit_command(" ".join(arguments))
    return arguments


def _listed(value: object) -> object:
    if not isinstance(value, list):
        raise ValueError('no shell reads it, so give a list, as in ["python", "agent.py"]')
    return value


_OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_Command = Annotated[tuple[str, ...], BeforeValidator(_listed), AfterValidator(_command)]
_Names = Annotated[tuple[Annotated[str, AfterValidator(lambda name: mask(name.strip()))], ...], _OneOrMore]


class _Form(BaseModel):
    """What a file leaves out takes its default from `Spec`."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _Delegation(_Form):
    enabled: bool | None = None
    when: Annotated[tuple[Annotated[Mode, LOWER_CASE], ...], _OneOrMore] | None = None
    min_peer_success_rate: float | None = Field(default=None, ge=0, le=1)
    min_peer_runs: int | None = Field(default=None, ge=0, le=10**9)
    max_depth: int | None = Field(default=None, ge=1, le=MAX_DEPTH)
    budget_share: float | None = Field(default=None, gt=0, le=1)
    exclude: _Names | None = None


class _Secret(_Form):
    file: Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$"), AfterValidator(admit_command)] | None = None
    command: _Command | None = None

    @model_validator(mode="before")
    @classmethod
    def _names_one_source(cls, given: object) -> object:
        if not isinstance(given, dict) or len(given) != 1:
            raise ValueError('a spec is stored, so give no value, but { file = "PATH" } or { command = [...] }')
        return given


def _variable(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,79}", name) or name.startswith("REMIT_") or name in ("PATH", "HOME"):
        raise ValueError("give the name of a variable that is the program's own")
    return name


class _Spec(_Form):
    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$")
    """It stands in the name of an MCP tool."""
    command: _Command
    description: Annotated[str, AfterValidator(lambda text: clip(mask(text), MAX_DESCRIPTION_BYTES))] | None = None
    capability: Annotated[Capability, LOWER_CASE] | None = None
    output: Annotated[Format, LOWER_CASE] | None = None
    brains: _Names | None = None
    timeout_s: float | None = Field(default=None, gt=0, le=7 * DAY)
    retries: int | None = Field(default=None, ge=0, le=MAX_RETRIES)
    max_cost_usd: float | None = Field(default=None, ge=0.000_001, le=1e6)
    verify: tuple[_Command, ...] | None = None
    ask: _Command | None = None
    delegation: _Delegation = _Delegation()
    secrets: dict[Annotated[str, AfterValidator(_variable)], _Secret] = {}

    @model_validator(mode="after")
    def _can_choose(self) -> Self:
        if self.name.casefold() == NO_PEER:
            raise ValueError(f"the name {NO_PEER} would read as choosing no peer")
        if self.delegation.enabled and not self.ask and set(self.delegation.when or ()) - {Mode.MODEL_CHOICE}:
            raise ValueError("on_start and on_verify_fail need an `ask` command, to choose the peer with")
        return self


def parse_spec(data: bytes) -> Spec:
    try:
        form = _Spec.model_validate(tomllib.loads(data.decode("utf-8-sig")))
    except UnicodeDecodeError as error:
        message = f"The runner spec is not UTF-8 text, at byte {error.start}."
        raise Refusal(Code.INVALID_INPUT, message, "Save it as UTF-8.") from None
    except ValidationError as error:
        raise Refusal(
            Code.INVALID_INPUT, f"That is no runner spec. {problems_in(error, 'spec')}.", _NEXT_MOVE
        ) from None
    except (ValueError, RecursionError) as error:
        message = f"The runner spec is not TOML: {clip(mask(str(error)), 200)}."
        raise Refusal(Code.INVALID_INPUT, message, _NEXT_MOVE) from None
    fields = form.model_dump(mode="json", exclude_none=True)
    fields["secrets"] = [{"name": name, **source} for name, source in fields["secrets"].items()]
    return msgspec.convert(fields, Spec)
