"""The issues that `gh issue list --json` prints, read as reports."""

from codecs import BOM_UTF8
from typing import Annotated

import msgspec
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from remit.domain.instants import Instant
from remit.domain.refusals import Code, Refusal
from remit.domain.reports.issues import report_of
from remit.domain.reports.report import ForgeIssue, Report, admitted
from remit.service.reports.spool_lines import Filled, in_whole_characters, moment
from remit.service.validation import problems_in

COMMAND = "gh issue list --json number,title,body,url,createdAt,labels,author"


class _Label(BaseModel):
    name: str


class _Author(BaseModel):
    login: str | None = None


class _ListedIssue(BaseModel):
    """Other keys are left aside."""

    number: int = Field(gt=0, lt=2**63)
    title: Filled
    url: str = Field(pattern=r"^https?://[\w.-]+(:\d+)?(/[\w.~-]+)+$", max_length=500)
    created_at: Annotated[Instant, BeforeValidator(moment)] = Field(alias="createdAt")
    body: str | None = None
    labels: list[_Label] | None = None
    author: _Author | None = None


def entries_of(text: bytes) -> list[msgspec.Raw]:
    """Cut a list into its entries, so that a bad one costs no other."""
    try:
        return msgspec.json.decode(in_whole_characters(text.removeprefix(BOM_UTF8)), type=list[msgspec.Raw])
    except (msgspec.DecodeError, RecursionError) as error:
        message = f"The file begins as a list of issues, and is not one: {error}."
        raise Refusal(Code.INVALID_INPUT, message, f"Give what one `{COMMAND}` prints.") from None


def parse_entry(entry: msgspec.Raw, brain_id: str) -> Report:
    try:
        listed = _ListedIssue.model_validate_json(bytes(entry))
    except ValidationError as error:
        message = f"{problems_in(error, 'issue')}. Give what `{COMMAND}` prints."
        raise Refusal(Code.INVALID_INPUT, message, "Mend the entry.") from None
    labels, author = [label.name for label in listed.labels or ()], listed.author.login if listed.author else None
    issue = ForgeIssue(listed.number, listed.url)
    return admitted(report_of(issue, brain_id, listed.created_at, listed.title, listed.body or "", labels, author))
