"""What hooked sessions spend, from their transcripts."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from freezegun import freeze_time

from remit.adapters import transcripts
from remit.adapters.bootstrap import Remit
from remit.projections.transcripts import Transcripts
from remit.service.usage.reading import catch_up
from tests.support.claude import Claude
from tests.support.hooked import Codex, Gemini
from tests.support.repository import SHOP, Repository
from tests.support.transcripts import (
    ASTRA,
    FLASH,
    HAIKU,
    OPUS,
    USD,
    append,
    claude_line,
    codex_head,
    codex_lines,
    cost_state,
    gemini_head,
    gemini_lines,
)


def file_of(session, child=None):
    return Path.home() / (f"{session}/subagents/agent-{child}.jsonl" if child else f"{session}.jsonl")


def figures(row):
    return row["input_tokens"], row["output_tokens"], pytest.approx(row["cost_usd"])


def rows(remit, by, *options):
    return {row[by]: figures(row) for row in remit("cost", "--by", by, *options)["rows"]}


def total(remit, *options):
    return figures(remit("cost", *options)["total"])


def of(count, model=OPUS, factor=1):
    return 1500 * count, 100 * count, USD[model] * count * factor


@pytest.fixture
def claude(repo):
    claude = Claude(repo.root)
    claude.send("SessionStart")
    return claude


def test_a_live_session_is_a_lower_bound_at_list_prices_and_an_ended_one_is_the_programs_own(remit, claude):
    append(file_of("one"), claude_line(1, output=1), claude_line(1, output=1), claude_line(2, output=1))
    append(file_of("one", "a1"), claude_line(3, HAIKU, output=1), claude_line(4, output=1))
    claude.send("Stop")
    live = remit("cost")["total"]
    assert (live["input_tokens"], live["output_tokens"], live["cache_read_tokens"]) == (6000, 4, 1200)
    assert (live["lower_bound"], live["at_list_prices"]) == (True, True)
    assert all(words in remit.text("cost") for words in ("at least $0.02  at list prices", "lower bound"))

    append(file_of("one"), cost_state({f"{OPUS}[1m]": 3, HAIKU: 1}, factor=2))
    claude.send("SessionEnd")
    ended = remit("cost")["total"]
    assert (ended["lower_bound"], ended["at_list_prices"]) == (False, False)
    assert rows(remit, "model") == {OPUS: of(3, factor=2), HAIKU: of(1, HAIKU, 2)}
    childs = (3000, 200, 2 * (USD[OPUS] + USD[HAIKU]))
    assert rows(remit, "agent") == {"claude-one": of(2, factor=2), "claude-one/a1": childs}


def test_reading_again_counts_nothing_and_appends_nothing(remit, claude, home):
    append(file_of("one"), claude_line(1), cost_state({OPUS: 1}))
    claude.send("SessionEnd")
    before = remit("log", "verify")
    shutil.rmtree(home / "scratch", ignore_errors=True)
    assert [total(remit), total(remit), remit("log", "verify")] == [of(1), of(1), before]


def test_a_total_that_is_written_after_the_last_hook_is_found(remit, claude):
    append(file_of("one"), claude_line(1, output=1))
    claude.send("SessionEnd")
    assert remit("cost")["total"]["lower_bound"]
    append(file_of("one"), cost_state({OPUS: 1}))
    assert (total(remit), remit("cost")["total"]["lower_bound"]) == (of(1), False)


def test_a_later_line_of_a_response_adds_only_its_further_output(remit, claude):
    append(file_of("one"), claude_line(1, output=1))
    claude.send("Stop")
    append(file_of("one"), claude_line(1), claude_line(1, output=1))
    assert total(remit) == of(1)


def test_a_half_written_line_waits_for_its_end(remit, claude):
    line = json.dumps(claude_line(1))
    for piece, expected in ((line[:-9], of(0)), (line[-9:], of(1)), ("\n", of(1))):
        with file_of("one").open("a") as file:
            file.write(piece)
        assert total(remit) == expected


def test_only_what_follows_the_last_read_is_read(remit, claude):
    append(file_of("one"), claude_line(1), {"type": "user", "text": "x" * 2000})
    claude.send("Stop")
    file_of("one").write_text(file_of("one").read_text().replace("msg_1", "msg_9"))
    append(file_of("one"), claude_line(2))
    assert total(remit) == of(2)


@pytest.mark.parametrize("padding", [0, 5000])
def test_a_transcript_that_is_replaced_or_deleted_loses_nothing_and_repeats_nothing(remit, claude, padding):
    old = [claude_line(number) for number in range(3)]
    append(file_of("one"), *old, cost_state({OPUS: 3}))
    claude.send("Stop")
    file_of("one").unlink()
    assert total(remit) == of(3)
    append(file_of("one"), old[2], cost_state({OPUS: 3}), claude_line("new"), {"text": "x" * padding})
    assert total(remit) == of(4)


def test_a_resumed_session_adds_what_its_total_has_grown_by_and_compaction_is_the_parents(remit, claude):
    append(file_of("one"), claude_line(1))
    append(file_of("one", "a1"), claude_line(2))
    append(file_of("one"), cost_state({OPUS: 2}))
    claude.send("SessionEnd")
    claude.send("SessionStart", source="resume")
    append(file_of("one"), claude_line(3))
    assert (total(remit), remit("cost")["total"]["lower_bound"]) == (of(3), True)
    append(file_of("one"), cost_state({OPUS: 4}))
    claude.send("SessionEnd")
    assert rows(remit, "agent") == {"claude-one": of(3), "claude-one/a1": of(1)}


def test_a_session_that_is_first_seen_when_resumed_keeps_later_children_out_of_its_earlier_total(remit, repo):
    at = [f"2026-03-01T10:0{minute}:00.000Z" for minute in range(4)]
    append(file_of("one", "a1"), claude_line(2, at=at[1]))
    append(file_of("one", "a2"), claude_line(4, at=at[3]))
    append(file_of("one"), claude_line(1, at=at[0]), cost_state({OPUS: 2}), claude_line(3, at=at[2]))
    append(file_of("one"), cost_state({OPUS: 4}))
    Claude(repo.root).send("SessionEnd")
    assert rows(remit, "agent") == {"claude-one": of(2), "claude-one/a1": of(1), "claude-one/a2": of(1)}


def test_a_fork_pays_for_neither_the_lines_nor_the_total_that_it_copies(remit, repo, claude):
    old = [claude_line(1), claude_line(2)]
    append(file_of("one", "a1"), claude_line(3))
    append(file_of("one"), *old, cost_state({OPUS: 3}))
    claude.send("SessionEnd")
    for name, own in (("two", 1), ("three", 2)):
        append(file_of(name), *old, *(claude_line(f"{name}{n}") for n in range(own)), cost_state({OPUS: 3 + own}))
        Claude(repo.root, name).send("SessionEnd")
    expected = {"claude-one": of(2), "claude-one/a1": of(1), "claude-two": of(1), "claude-three": of(2)}
    assert rows(remit, "agent") == expected


@pytest.mark.parametrize(("source", "own"), [("fork", 1), ("startup", 4)])
def test_a_fork_of_a_compacted_session_is_known_by_its_total_alone(remit, repo, claude, source, own):
    append(file_of("one"), claude_line(1), cost_state({OPUS: 1}), cost_state({OPUS: 3}))
    claude.send("SessionEnd")
    (fork := Claude(repo.root, "two")).send("SessionStart", source=source)
    append(file_of("two"), claude_line(2), cost_state({OPUS: 4}))
    fork.send("SessionEnd")
    assert rows(remit, "agent") == {"claude-one": of(3), "claude-two": of(own)}


def test_a_service_that_gives_two_sessions_one_id_is_paid_twice(remit, repo):
    for name, at in (("one", "2026-03-01T10:00:00Z"), ("two", "2026-03-01T11:00:00Z")):
        append(file_of(name), claude_line(1, at=at), cost_state({OPUS: 1}))
        Claude(repo.root, name).send("SessionEnd")
    assert total(remit) == of(2)


def test_what_a_killed_process_spent_survives_a_total_that_lacks_it(remit, repo, claude):
    append(file_of("one"), *map(claude_line, range(5)))
    resumed = Claude(repo.root, pid=os.getppid())
    claude.send("Stop")
    resumed.send("SessionStart", source="resume")
    append(file_of("one"), claude_line("last"), cost_state({OPUS: 1}))
    resumed.send("SessionEnd")
    assert (total(remit), remit("cost")["total"]["lower_bound"]) == (of(6), True)


def test_a_killed_session_is_read_by_the_next_one_and_a_day_later_left_alone(app, remit, repo):
    Claude(repo.root, pid=2**22 + 1).send("SessionStart")
    append(file_of("one"), claude_line(1))
    Claude(repo.root, "two").send("SessionStart")
    file_of("one").unlink()
    with freeze_time(datetime.now(UTC) + timedelta(days=2)):
        assert total(remit) == of(1)
        with app.log.read() as view:
            assert [each.agent for each in view.of(Transcripts).followed(app.host)] == ["claude-two"]


def test_readers_at_once_count_a_long_transcript_once(database, remit, claude, monkeypatch):
    monkeypatch.setattr(transcripts, "MAX_RESPONSES", 7)
    lines = (claude_line(number // 2, output=1 + 99 * (number % 2)) for number in range(120))
    append(file_of("one"), *lines, cost_state({OPUS: 60}))

    def read(_):
        with closing(Remit()) as app:
            catch_up(app)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(read, range(3)))
    assert total(remit) == of(60)


def test_a_session_over_midnight_is_on_both_days(remit, claude):
    midnight = datetime.now().astimezone().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=1)
    times = [(midnight + timedelta(seconds=seconds)).isoformat() for seconds in (-2, -1, 0)]
    append(file_of("one"), *(claude_line(at, output=1, at=at) for at in times), cost_state({OPUS: 3}, factor=3))
    claude.send("SessionEnd")
    assert rows(remit, "day") == {times[0][:10]: of(2, factor=3), times[2][:10]: of(1, factor=3)}
    assert total(remit, "--since", "yesterday") == of(1, factor=3)
    assert total(remit, "--until", "yesterday") == of(2, factor=3)


def test_the_past_shows_what_was_known_then(remit, claude):
    append(file_of("one"), claude_line(1))
    claude.send("Stop")
    then = remit("log", "show")["events"][-1]["position"]
    append(file_of("one"), claude_line(2), cost_state({OPUS: 2}, factor=2))
    claude.send("SessionEnd")
    assert (total(remit, "--at", then), remit("cost", "--at", then)["total"]["lower_bound"]) == (of(1), True)


def test_each_turn_is_charged_to_the_brain_it_ended_in_and_an_isolated_one_is_left_out(remit, claude, tmp_path):
    vault = Repository.create(tmp_path / "vault", SHOP | {"secret.md": "Other."})
    append(file_of("one"), claude_line(1))
    claude.send("Stop")
    append(file_of("one"), claude_line(2, HAIKU), claude_line(3, HAIKU))
    Claude(vault.root).send("Stop")
    assert rows(remit, "brain") == {"shop": of(1), "vault": of(2, HAIKU)}
    then = remit("log", "show")["events"][-1]["position"]
    remit.at(vault)("brain", "isolate")
    for past in ((), ("--at", then)):
        assert rows(remit, "model", *past) == {OPUS: of(1)}
        assert rows(remit.at(vault), "model", *past) == {HAIKU: of(2, HAIKU)}
    assert remit("cost")["excluded_count"] == 1


def test_lines_that_make_no_sense_are_passed_over_and_a_pipe_is_not_opened(remit, repo, claude):
    odd = [claude_line(1, input_tokens=-5), claude_line(2, output="many"), {"usage": []}, ["usage"]]
    first = json.dumps(claude_line(3, at="soon") | {"text": "half \ud83d"})
    file_of("one").write_bytes(b"\xef\xbb\xbf" + first.encode() + b'\r\n\n\xff"usage"\n')
    append(file_of("one"), *odd, claude_line(4), {"type": "cost-state", "totalCostUSD": -1})
    os.mkfifo(file_of("two"))
    Claude(repo.root, "two").send("Stop")
    assert total(remit) == of(2)


def test_a_long_request_and_an_hours_cache_cost_more_and_many_short_requests_do_not(remit, claude):
    append(file_of("one"), *(claude_line(number, HAIKU) for number in range(100)))
    assert total(remit) == of(100, HAIKU)
    append(file_of("one"), claude_line("long", HAIKU, input_tokens=200_000))
    append(file_of("one"), claude_line("hour", cache_creation={"ephemeral_1h_input_tokens": 200}))
    long = (200_000 * 0.5 + 300 * 0.05 + 200 * 0.625 + 100 * 2.5) / 1e6
    assert rows(remit, "model") == {
        HAIKU: (350_500, 10_100, 100 * USD[HAIKU] + long),
        OPUS: (1500, 100, USD[OPUS] + 200 * (8 - 5) / 1e6),
    }


def test_codex_and_its_sub_agent_are_priced_and_an_unknown_model_is_not(remit, repo):
    day = Path.home() / ".codex/sessions/2026/03"
    own, childs = day / "01/rollout-a-codex-one.jsonl", day / "02/rollout-b-kid.jsonl"
    append(own, codex_head("codex-one"), *codex_lines(1), *codex_lines(2, "homemade"))
    append(childs, codex_head("kid", "codex-one"), *codex_lines(3))
    append(day / "02/rollout-c-other.jsonl", codex_head("other"), *codex_lines(4))
    codex = Codex(repo.root, own={"transcript_path": str(own)})
    codex.send("Stop")
    assert remit("cost")["total"]["lower_bound"]
    codex.send("SubagentStop", agent_id="kid", agent_transcript_path=str(childs))
    codex.send("SessionEnd")
    assert rows(remit, "model") == {ASTRA: (2000, 200, 2 * USD[ASTRA]), "homemade": (1000, 100, None)}
    assert sorted(rows(remit, "agent").values(), key=str) == [(1000, 100, USD[ASTRA]), (2000, 200, USD[ASTRA])]
    whole = remit("cost")["total"]
    assert (whole["lower_bound"], whole["unpriced_tokens"], whole["unpriced_models"]) == (False, 1100, ["homemade"])
    assert "leaves out 1,100 tokens with no known price, of homemade" in remit.text("cost")


def test_geminis_sub_agent_is_charged_under_the_name_that_its_steps_have(remit, repo):
    chats = Path.home() / ".gemini/tmp/shop/chats"
    gemini = Gemini(repo.root, own={"transcript_path": str(chats / "session-1.jsonl")})
    append(chats / "session-1.jsonl", gemini_head("gemini-one"), *gemini_lines("a"), *gemini_lines("b"))
    given = gemini.spawn("Retry failed uploads")
    names = {each["agent_id"] for each in remit("presence", "list")["presences"]}
    append(chats / "gemini-one/e721.jsonl", gemini_head("e721"), *gemini_lines("c"))
    gemini.returned(given)
    gemini.send("SessionEnd")
    parent, child = sorted(names)
    assert rows(remit, "agent") == {parent: (2000, 240, 2 * USD[FLASH]), child: (1000, 120, USD[FLASH])}


@pytest.mark.parametrize("written_at", [None, 1798786265705])
def test_a_response_whose_time_cannot_be_read_counts_when_it_is_read(remit, claude, written_at):
    append(file_of("one"), claude_line(1) | {"timestamp": written_at})
    assert total(remit, "--since", "1h") == of(1)


def test_a_model_has_its_price_under_bedrocks_name_for_it(remit, claude):
    append(file_of("one"), claude_line(1, "global.anthropic.claude-sonnet-4-5-20250929-v1:0"))
    assert total(remit) == (1500, 100, (1000 * 3 + 300 * 0.3 + 200 * 3.75 + 100 * 15) / 1e6)


def test_an_empty_answer_says_that_it_is_for_the_time_asked(remit, claude):
    append(file_of("one"), claude_line(1))
    assert "Nothing was spent in that time." in remit.text("cost", "--until", "yesterday")


def test_a_sub_agents_transcript_that_turns_up_after_the_total_is_not_paid_again(remit, claude):
    childs = claude_line(1, HAIKU)
    append(file_of("one"), claude_line(2), cost_state({OPUS: 1, HAIKU: 1}))
    claude.send("SessionEnd")
    claude.send("SessionStart", source="resume")
    append(file_of("one", "a1"), childs, claude_line(3, HAIKU))
    assert rows(remit, "model") == {OPUS: of(1), HAIKU: of(2, HAIKU)}
