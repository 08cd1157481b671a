"""What the owner learns from Claude Code's stream when a run goes badly."""

import json

from remit.adapters.hooks.subscriptions import CLAUDE
from remit.domain.runners.spec import Format
from remit.domain.runs.edited_files import edited_files
from remit.domain.runs.events import RunStatus
from remit.domain.runs.narration import Narrator
from remit.domain.runs.replies import read_reply


def said(text, **more):
    return {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}, **more}


def test_a_run_that_hits_its_budget_has_the_agents_last_words_and_they_state_no_outage():
    words = "You've hit your session limit, says the mock."
    result = {"type": "result", "subtype": "error_max_budget_usd", "is_error": True, "errors": ["Reached the budget"]}
    stream = [said("I will look."), said(words), said("A sub-agent's.", parent_tool_use_id="toolu_1"), result]
    reply = read_reply(Format.CLAUDE, "\n".join(map(json.dumps, stream)))
    assert (reply.status, reply.output, reply.outage) == (RunStatus.BUDGET, words, None)


def test_the_log_says_why_nothing_happens_while_the_service_is_tried_again():
    retry = {"type": "system", "subtype": "api_retry", "attempt": 2, "error_status": 529, "error": "overloaded"}
    told = Narrator(Format.CLAUDE).tell(json.dumps(retry))
    assert told == "The service failed (overloaded), and is tried again.\n"


def test_a_run_edits_with_the_tools_that_a_hooked_session_does():
    tools = (*CLAUDE.edit_tools, "Read")
    calls = [{"type": "tool_use", "name": name, "input": {"file_path": name}} for name in tools]
    stream = json.dumps({"type": "assistant", "message": {"content": calls}})
    assert [edit.path for edit in edited_files(Format.CLAUDE, stream)] == list(CLAUDE.edit_tools)
