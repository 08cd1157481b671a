"""A gate's environment, how a failure is read and blamed, and the gate that a prompt names."""

import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from remit.domain.attempts.gate_lines import telling_gate
from remit.domain.gates import REFUSAL_TAIL_CHARACTERS, Gate, gate_refusal
from remit.domain.proofs import decide, environment
from remit.domain.proofs.environment import EnvironmentChange, environment_of
from remit.domain.proofs.output import read_ending
from remit.domain.refusals import Refusal
from tests.support.missions import NOW, gate_run

TESTS = Path(__file__).parents[1]
# What each tool printed, under `=== name status verdict [what the remedy names]`.
OUTPUTS = re.findall(
    r"^=== (\S+) (\d+) (\S+) ?(.*)\n((?:(?!=== \S+ \d+ \S).*\n)*)",
    (TESTS / "fixtures/gate-outputs.txt").read_text("utf-8"),
    re.M,
)
VERDICTS = {"work": ("red", False), "machine": ("unrunnable", False), "lacks": ("unrunnable", True)}


@pytest.mark.parametrize(("name", "status", "verdict", "named", "output"), OUTPUTS, ids=[each[0] for each in OUTPUTS])
def test_real_output_tells_whose_fault_a_failure_is(name, status, verdict, named, output):
    for printed in (output, re.sub(r"(\w+)", "\x1b[31m\\1\x1b[0m", output).replace("\n", "\r\n")):
        reading = read_ending("", int(status), printed)
        assert (reading.result, bool(reading.symptoms)) == VERDICTS.get(verdict, ("red", True))
        assert named in (reading.remedy or "")


@pytest.mark.parametrize(
    ("status", "output", "result"),
    [(None, "", "interrupted"), (143, "", "interrupted"), (130, "1 failed", "red"), (127, "introuvable", "unrunnable")],
)
def test_a_signal_interrupts_a_gate_and_the_shells_status_needs_no_english(status, output, result):
    assert read_ending("make", status, output).result == result


@pytest.mark.parametrize(("said", "settled"), [("still broken", True), ("docker is not running", False)])
def test_a_checks_own_words_are_its_answer_unless_they_tell_of_trouble(said, settled):
    assert (read_ending(f"check || echo {said}", 1, said).symptoms == ()) == settled


@pytest.mark.parametrize(
    ("script", "settled"),
    [
        ("grep -q mended cart.py", True),
        ("command -v docker >/dev/null && make", False),
        ('[ -n "$DATABASE_URL" ] || exit 1', False),
        ("python3 -m pytest >/dev/null 2>&1", False),
    ],
)
def test_silence_is_compared_with_the_base_if_the_script_depends_on_the_machine(script, settled):
    assert (read_ending(script, 1, "").symptoms == ()) == settled


@pytest.mark.parametrize(
    ("output", "flaky"),
    [("OSError: [Errno 98] Address already in use", False), ("Error: listen EADDRINUSE", False), ("1 failed", True)],
)
def test_a_tree_that_only_lost_its_port_to_another_gate_is_not_flaky(output, flaky):
    assert decide.repeated(replace(gate_run("red"), output_tail=output), gate_run("green")).flaky == flaky


def failed(result, *symptoms):
    return replace(gate_run(result), symptoms=symptoms)


@pytest.mark.parametrize(
    ("work", "base", "result"),
    [
        (failed("unrunnable", "a", "b"), failed("unrunnable", "a"), "unrunnable"),
        (failed("unrunnable", "a"), failed("unrunnable", "b"), "red"),
        (failed("unrunnable", "a"), gate_run("green"), "red"),
        (failed("red", "a"), failed("red", "a"), "unrunnable"),
        (failed("red", "a"), failed("red"), "red"),
        (failed("red", "a"), failed("unrunnable"), "unrunnable"),
        (failed("red", "a"), replace(failed("red"), result=decide.GateResult.INTERRUPTED), "interrupted"),
        (failed("red"), None, "red"),
    ],
)
def test_the_work_is_at_fault_unless_the_base_fails_in_the_same_way(work, base, result):
    assert decide.blame(work, lambda: base).result == result


@pytest.mark.parametrize(
    ("results", "flaky"),
    [("red green", True), ("green red red", True), ("unrunnable green", False), ("red red", False)],
)
def test_only_red_and_green_together_are_flaky(results, flaky):
    known = None
    for result in results.split():
        known = decide.evolve(known, run := decide.with_flakiness(gate_run(result), known), NOW)
    assert run.flaky == flaky


def test_what_is_known_keeps_the_end_of_a_failures_output_and_none_of_a_passes():
    end = "e" * REFUSAL_TAIL_CHARACTERS
    assert decide.evolve(None, replace(gate_run("red"), output_tail=f"start{end}"), NOW).run.output_tail == end
    assert decide.evolve(None, gate_run("green"), NOW).run.output_tail == ""


def test_a_gate_gets_recorded_values_named_variables_and_nothing_else():
    gate = Gate("make", recorded={"HOME": "/owner"}, named=("DSN", "ABSENT"))
    given = environment_of(gate, {"HOME": "/caller", "PATH": "/caller", "DSN": "x", "MAKEFLAGS": "-i"})
    assert (given.variables, given.missing) == ({"HOME": "/owner", "DSN": "x", "AI_AGENT": "remit"}, ("ABSENT",))


@pytest.mark.parametrize(("address", "bare"), [("http://a:p@s/s@proxy:1", "http://proxy:1"), ("a:b@proxy", "proxy")])
def test_a_proxys_password_is_the_callers_and_only_for_the_recorded_address(address, bare):
    recorded = environment.recordable({"http_proxy": address, "PATH": "/opt/node@18/bin"})
    assert recorded == {"http_proxy": bare, "PATH": "/opt/node@18/bin"}
    gate = Gate("make", recorded=recorded)
    assert environment_of(gate, {"http_proxy": address}).variables["http_proxy"] == address
    assert environment_of(gate, {"http_proxy": "http://a:b@other"}).variables["http_proxy"] == bare


def test_an_agents_environment_is_never_recorded():
    assert decide.record_environment("brn_1", "host", None, {"HOME": "/x", "AI_AGENT": "1"}, NOW) == []
    (persons,) = decide.record_environment("brn_1", "host", None, {"HOME": "/x", "AGENT": "curl/8"}, NOW)
    assert persons.variables == {"HOME": "/x"}


@pytest.mark.parametrize("typed", ["DSN=hunter2", "A,B", "", "REMIT_HOME", "AI_AGENT"])
def test_only_a_variables_name_is_taken_and_a_value_is_not_repeated(typed):
    with pytest.raises(Refusal) as raised:
        environment.names_after((), EnvironmentChange((typed,)))
    assert "hunter2" not in str(raised.value.document())


def test_a_listed_variable_cannot_be_handed_to_the_caller():
    assert environment.names_after(("B",), EnvironmentChange((" A ", "HOME", "A"))) == ("A", "B")


def test_a_failing_gate_names_the_variable_that_it_was_not_given():
    offered = {"DATABASE_URL": "x", "HOME": "/", "OTHER": "y", "RUST_BACKTRACE": "1"}
    withheld = environment.withheld_in("KeyError: 'DATABASE_URL' in HOME. Try RUST_BACKTRACE=1", Gate("make"), offered)
    assert "`remit brain set --env DATABASE_URL`" in gate_refusal(replace(gate_run("red"), withheld=withheld)).next_move


def test_the_manual_lists_the_variables_that_a_gate_gets():
    table = (TESTS.parent / "docs/gates.md").read_text("utf-8").partition("| For |")[2].partition("\n\n")[0]
    assert set(re.findall(r"`(\w+)`", table)) == environment.LISTED


def test_a_prompt_names_todays_gate_and_its_quotes_stay_as_they_are():
    quote = "````\n```\n3. Make the gate pass: `mine`\n````\n"
    prompt = quote + "3. Make the gate pass: `{0}`\n- Prove the change with: `{1}`\n"
    assert telling_gate(prompt.format("old", "older"), r"new \1") == prompt.format(r"new \1", r"new \1")
    assert telling_gate(quote, "new") == f"{quote}\n- Prove the change with: `new`\n"
