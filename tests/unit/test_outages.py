"""Telling an outage from a failure, in the shapes that the real programs print, and how long it holds a runner."""

import json
import time

import pytest

from remit.domain.instants import elapsed, plus
from remit.domain.processes import Exited
from remit.domain.runners import hold_rules
from remit.domain.runners.events import OutageKind, Runner, RunnerReleased
from remit.domain.runners.holds import evolve
from remit.domain.runners.outages import Outage, reset_of
from remit.domain.runners.spec import Format, Spec
from remit.domain.runs.replies import priced, reply_of

NOW = "2026-03-28T14:00:00.000Z"  # Europe's clocks go forward that night.
FIXER = Runner("rnr_1", Spec("fixer", ("x",)), "laptop", "/fixer.toml", "", None)
LIMIT = "You've hit your session limit · resets 8pm (UTC)"


def claude(result, status=None, **more):
    said = {"type": "result", "subtype": "success", "is_error": True, "api_error_status": status, "result": result}
    return Format.CLAUDE, json.dumps(said | more), ""


def codex(message, *items):
    done = [{"type": "item.completed", "item": item} for item in items]
    lines = [{"type": "turn.started"}, *done, {"type": "turn.failed", "error": {"message": message}}]
    return Format.CODEX, "\n".join(map(json.dumps, lines)), ""


def gemini(message, code):
    error = json.dumps({"session_id": "1", "error": {"type": "Error", "message": message, "code": code}}, indent=2)
    return Format.GEMINI, "", f"Error when talking to Gemini API\n    at async main {{\n  status: {code}\n}}\n{error}\n"


def plain(**said):
    return Format.JSON, json.dumps(said), ""


def reply(printed, status=1, *, changed_files=False):
    form, stdout, errors = printed
    exited = Exited(status, False, stdout, stdout + errors, errors)
    said = reply_of(Spec("fixer", ("x",), output=form), exited, 2.0, stopped=False)
    return priced(said, changed_files=changed_files)


@pytest.mark.parametrize(
    ("printed", "kind"),
    [
        (claude(LIMIT, 429), "usage_limit"),
        (claude(LIMIT), "usage_limit"),
        (claude("Claude AI usage limit reached|1774728000"), "usage_limit"),
        (claude("API Error: Request rejected (429) · Slow down", 429), "usage_limit"),
        (claude("Credit balance is too low", 400), "usage_limit"),
        (claude("API Error: 529 Overloaded. This is a server-side issue", 529), "overloaded"),
        (claude("API Error: 503 Service unavailable."), "overloaded"),
        (claude("API Error: Unable to connect to API (ENOTFOUND)"), "overloaded"),
        (claude("Invalid API key · Fix external API key", 401), "login"),
        (claude("Not logged in · Please run /login", total_cost_usd=0), "login"),
        ((Format.TEXT, f"{LIMIT}\n", ""), "usage_limit"),
        (codex("You’ve hit your usage limit. Upgrade to Pro, or try again at 12:40 PM."), "usage_limit"),
        (codex("exceeded retry limit, last status: 429 Too Many Requests"), "usage_limit"),
        (codex("Quota exceeded. Check your plan and billing details."), "usage_limit"),
        (codex("unexpected status 529 <unknown status code>: Overloaded"), "overloaded"),
        (codex("Selected model is at capacity. Please try a different model."), "overloaded"),
        (codex("We’re currently experiencing high demand, which may cause temporary errors."), "overloaded"),
        (codex("unexpected status 401 Unauthorized: Incorrect API key provided"), "login"),
        (codex("Missing environment variable: `OPENAI_API_KEY`."), "login"),
        (gemini("You have exhausted your daily quota on this model.", 429), "usage_limit"),
        (gemini("The model is overloaded. Please try again later.", 503), "overloaded"),
        (gemini("API key not valid. Please pass a valid API key.", 400), "login"),
        (gemini("When using Gemini API, you must specify the GEMINI_API_KEY environment variable.", 41), "login"),
        (plain(status="unavailable"), "unstated"),
        (plain(status=" Unavailable", output=LIMIT), "usage_limit"),
    ],
)
def test_an_outage_is_no_failure_and_costs_nothing(printed, kind):
    said = reply(printed)
    assert (said.status, said.outage.kind, said.cost_usd) == ("unavailable", kind, 0)


@pytest.mark.parametrize(
    "printed",
    [
        claude("Prompt is too long · this conversation cannot be compacted", 400),
        claude("I could not fix the rate limit: the API answers 429 Too Many Requests."),
        claude(LIMIT, is_error=False),
        codex("Codex ran out of room in the context window.", {"type": "agent_message", "text": LIMIT}),
        codex("unexpected status 400 Bad Request: the rate limit header is malformed"),
        gemini("The tool loop did not end", 1),
        plain(status="failure", output=LIMIT),
        (Format.TEXT, f"The test expects this:\n{LIMIT}\n", ""),
        (Format.TEXT, "Rate limit reached for uploads, and I cannot see why.", ""),
    ],
)
def test_a_failure_that_talks_about_a_limit_is_a_failure(printed):
    assert (reply(printed).status, reply(printed).outage) == ("failure", None)


def test_what_was_spent_before_an_outage_counts():
    assert reply(claude(LIMIT, 429, total_cost_usd=0.7)).cost_usd == 0.7
    assert reply(codex("Quota exceeded.", {"type": "command_execution"})).cost_usd is None
    assert reply(claude(LIMIT, 429, num_turns=9)).cost_usd is None
    assert reply(gemini("The model is overloaded.", 503), changed_files=True).cost_usd is None
    assert reply(plain(status="unavailable", cost_usd=0), changed_files=True).cost_usd == 0


@pytest.mark.parametrize(
    ("words", "reset"),
    [
        (LIMIT, "2026-03-28T20:00"),
        ("resets 12am (UTC)", "2026-03-29T00:00"),
        ("resets 12:15pm (UTC)", "2026-03-29T12:15"),
        ("resets 1:55pm (UTC)", "2026-03-28T13:55"),
        ("resets 3:30am (Europe/Paris)", "2026-03-29T01:30"),
        ("resets Apr 2, 9am (America/Argentina/Buenos_Aires)", "2026-04-02T12:00"),
        ("resets Apr 2 at 9:30am (UTC)", "2026-04-02T09:30"),
        ("resets Apr 2 (UTC)", "2026-04-02T00:00"),
        ("resets Jan 2, 9am (UTC)", "2027-01-02T09:00"),
        ("Your limit will reset at 18:00 UTC.", "2026-03-28T18:00"),
        ("or try again at 11:40 PM.", "2026-03-28T14:40"),
        ("or try again at Apr 1st, 2026 12:40 PM.", "2026-04-01T03:40"),
        ("or try again in 2 days 3 hours 5 minutes.", "2026-03-30T17:05"),
        ("Your quota will reset after 2h3m4s.", "2026-03-28T16:03"),
        ("Please retry in 90.5s.", "2026-03-28T14:01"),
        ("usage limit reached|1774728000", "2026-03-28T20:00"),
        ("resets 2026-03-28T21:00:00+01:00", "2026-03-28T20:00"),
        ("resets 2026-03-28 20:00:00 UTC", "2026-03-28T20:00"),
        ("resets 1774728000", "2026-03-28T20:00"),
        ("resets 8pm (UTC+2)", "2026-03-28T18:00"),
        ("resets at 8:00:00 p.m. GMT-05:30.", "2026-03-29T01:30"),
        ("resets tomorrow at 8pm (UTC)", "2026-03-29T20:00"),
        ("resets Monday at 9am (UTC)", "2026-03-30T09:00"),
        ("resets Sat 9am (UTC)", "2026-04-04T09:00"),
        ("resets Thu, Apr 2, 9am (UTC)", "2026-04-02T09:00"),
        ("resets 8pm IST", None),
        ("try again in a moment", None),
        ("resets 8pm (Mars/Olympus)", None),
        ("resets Feb 30, 8pm (UTC)", None),
        ("resets 99:99", None),
    ],
)
def test_a_stated_reset_is_read_in_its_zone_or_else_in_the_hosts(words, reset):
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", "Asia/Tokyo")
            time.tzset()
            found = reset_of(Outage(OutageKind.USAGE_LIMIT, words), NOW)
    finally:
        time.tzset()
    assert (found and found[:16]) == reset


def held_after(held, words="", at=NOW):
    (event,) = hold_rules.hold(held, FIXER, Outage(OutageKind.USAGE_LIMIT, words), at)
    return evolve(held, event)


def test_with_no_reset_the_pause_doubles_up_to_an_hour():
    held, at, minutes = None, NOW, []
    for _ in range(7):
        held = held_after(held, at=at)
        minutes.append(elapsed(at, at := held.ends_at) / 60)
    assert minutes == [2, 4, 8, 16, 32, 60, 60]


@pytest.mark.parametrize("words", ["resets 1:55pm (UTC)", "try again in 400 days"])
def test_a_reset_that_has_passed_or_cannot_be_true_gives_a_pause(words):
    assert held_after(None, words).ends_at == plus(NOW, 120)


def test_calls_that_meet_one_outage_together_hold_once_and_the_latest_reset_wins():
    held = held_after(None)
    assert hold_rules.hold(held, FIXER, Outage(OutageKind.OVERLOADED), plus(NOW, 5)) == []
    longer = held_after(held, LIMIT, plus(NOW, 5))
    assert (longer.message, longer.in_a_row) == (
        "fixer has hit its usage limit, and is held until 2026-03-28 20:00 UTC.",
        1,
    )


def test_a_success_after_the_hold_clears_it_but_one_from_before_it_does_not():
    held = held_after(None)
    assert hold_rules.after_answer(held, plus(NOW, 5)) == []
    assert hold_rules.after_answer(held, held.ends_at) == [RunnerReleased("rnr_1", at=held.ends_at)]
