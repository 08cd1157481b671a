import json
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from remit.domain.limits import MAX_TEXT_BYTES
from remit.domain.refusals import Refusal
from remit.service.reports.spool_lines import CutShort, parse_line
from tests.support.reports import DISCOUNT, add, fates, line, listed, spool
from tests.support.repository import SHOP, Repository


def bring(remit, text):
    return remit("report", "import", "-", stdin=text)


def test_a_report_belongs_to_the_brain_that_it_is_filed_in(remit):
    report_id = add(remit.as_agent("scout"), DISCOUNT, "--expected", "0", "--tool", "cart", kind="BUG")
    report = remit("report", "show", report_id[:5])
    assert (report["class"], report["what"], report["expected"]) == ("bug", DISCOUNT, "0")
    assert (report["brain"], report["agent"], report["fate"]) == ("shop", "scout", "waiting")
    assert report_id in remit.text("report", "list")


def test_an_empty_or_huge_report_is_refused(remit):
    assert remit.refused("report", "add", "--class", "bug", "--what", " ")["refused"] == "invalid_input"
    half = "x" * (MAX_TEXT_BYTES // 2)
    assert remit.refused("report", "add", "--class", "bug", "--what", half, "--snippet", half)["refused"] == "too_large"


def test_a_secret_in_a_report_never_reaches_the_log(remit):
    token = "ghp_" + "a1" * 18
    bring(remit, spool(line(snippet=token, tool=token, agent=token, repo=token, kind=token), line(ts=token)))
    assert token not in remit.text("log", "export")
    assert [report["masked"] for report in listed(remit).values()] == [True]


def test_a_lines_id_is_its_hash_however_the_file_was_saved(remit):
    lines = [line("one"), line("два")]
    assert bring(remit, "\ufeff" + "\r\n\r\n".join(lines))["imported"] == 2
    assert set(listed(remit)) == {sha256(each.encode()).hexdigest()[:12] for each in lines}
    head = remit("log", "head")
    assert bring(remit, spool(*lines, *lines)) == {"imported": 0, "known": 4, "rejected": [], "unfinished": None}
    assert remit("log", "head") == head


def test_bad_lines_are_named_and_the_good_ones_kept(remit):
    huge = line("x" * 8 * MAX_TEXT_BYTES)
    text = spool(line("good"), "not json", "[1]", line(" "), line(ts="soon"), huge, line("also good")).encode()
    result = bring(remit, text + b'{"what": "caf\xe9"}\n')
    causes = {each["line"]: each["cause"] for each in result["rejected"]}
    assert result["imported"] == 2
    wanted = {2: "JSON", 3: "object", 4: "what", 5: "soon", 6: "limit", 8: "UTF-8"}
    assert {number: word in causes[number] for number, word in wanted.items()} == dict.fromkeys(causes, True)


def test_a_last_line_still_being_written_waits(remit):
    first, last = spool(line("one")).encode(), line("two", n=-1.5e3, ok=True, to=None).replace("two", "два\\n").encode()
    bring(remit, first)
    for cut in range(1, len(last)):
        with pytest.raises(CutShort):
            parse_line(last[:cut])
    assert bring(remit, first + last[:-9]) == {"imported": 0, "known": 1, "rejected": [], "unfinished": 2}
    assert bring(remit, first + last)["imported"] == 1


def test_a_last_line_that_no_more_writing_could_mend_is_rejected(remit):
    for text, cause in ((f"{line()}\r{line()}\r", "carriage return"), (line("x" * 8 * MAX_TEXT_BYTES), "limit")):
        assert cause in bring(remit, text)["rejected"][0]["cause"]


def test_a_snippet_that_was_cut_inside_a_character_is_still_a_report():
    text = line(snippet="\ude00 😀 \\ud83d cut \ud83d").encode()
    report = parse_line(text)
    assert (report.snippet, report.report_id) == ("\ufffd 😀 \\ud83d cut \ufffd", sha256(text).hexdigest()[:12])


def test_extra_keys_other_classes_and_structured_snippets_are_taken(remit):
    bring(remit, spool(line(kind=" Memory_Misdelivery", snippet={"exit": 1}, severity=3, expected=None)))
    [report] = listed(remit).values()
    assert (report["class"], report["snippet"]) == ("memory_misdelivery", '{"exit": 1}')


@pytest.mark.parametrize(
    "ts",
    [
        *("2026-03-21T09:30:00Z", "2026-03-21t09:30z", "2026-03-21 09:30:00", "2026-03-21T10:30:00+0100"),
        *("20260321T093000Z", "2026/03/21 09:30", "21.03.2026 09:30", "3/21/2026 9:30 AM", "2026-03-21 09:30:00 UTC"),
        *("Sat, 21 Mar 2026 09:30:00 GMT", "Sat Mar 21 02:30:00 PDT 2026", "2026-03-21 06:30:00 -0300"),
        *("Sat Mar 21 2026 10:30:00 GMT+0100 (Central European Standard Time)", "March 21, 2026 9:30"),
        *(1774085400, 1774085400.0, "1774085400", 1774085400000, 1774085400000000000),
    ],
)
def test_every_spelling_of_a_time_gives_the_same_moment(ts):
    assert parse_line(line(ts=ts).encode()).written_at == "2026-03-21T09:30:00.000Z"


@pytest.mark.parametrize(
    ("ts", "cause"),
    [
        ("01/02/2026", "day or the month"),
        ("09:30", "lacks a year"),
        ("2026-03-21 09:30 IST", "zone"),
        (None, "no time"),
        ("0001-01-01T00:00+05:00", "no time"),
    ],
)
def test_a_time_that_would_need_a_guess_is_rejected(ts, cause):
    with pytest.raises(Refusal, match=cause):
        parse_line(line(ts=ts).encode())


JSON = st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | st.text(), st.lists, max_leaves=3)


@given(st.sampled_from(["ts", "class", "what", "repo", "tool"]), JSON | st.text("0123456789:/-+. TZ", max_size=30))
def test_any_value_in_any_field_is_a_report_or_a_named_cause(field, value):
    try:
        outcome = parse_line(json.dumps(json.loads(line()) | {field: value}).encode()).what
    except Refusal as refusal:
        outcome = refusal.message
    assert outcome.strip()


def test_a_repo_is_known_by_name_path_home_worktree_or_origin(remit, repo, tmp_path):
    repo.git("remote", "add", "origin", "git@example.invalid:acme/store.git")
    (tmp_path / "user/link").symlink_to(repo.root)
    spellings = ["SHOP", "shop/", "Shop (worktree fix-1)", "~/link", "acme/store", "https://example.invalid/acme/store"]
    spellings += [str(repo.root / "billing"), f"{repo.root} (worktree x)", str(repo.worktree("side").root)]
    bring(remit, spool(*(line(repo=each) for each in spellings)))
    assert {r["repo"]: r["brain"] for r in listed(remit).values()} == dict.fromkeys(spellings, "shop")


def test_a_name_that_fits_no_brain_or_several_is_pending(remit, tmp_path):
    remit("block", "list")
    twin = Repository.create(tmp_path / "elsewhere/shop", SHOP)
    remit.at(twin)("block", "list")
    bring(remit, spool(*(line(repo=each) for each in ("shop", "sho", None, "/gone/shop", "~nobody/\0"))))
    assert list(fates(remit).values()) == ["pending"] * 5
    assert remit("report", "show", add(remit, DISCOUNT, "--repo", "shop-2"))["brain"] == "shop-2"
    assert remit("report", "show", add(remit, DISCOUNT, "--repo", "."))["brain"] == "shop"


def test_the_list_pages_through_many_reports_oldest_first(remit):
    bring(remit, spool(*(line(str(number), ts="2026-01-01T00:00Z") for number in range(450))))
    assert [report["what"] for report in listed(remit).values()] == [str(number) for number in range(450)]
    latest = remit("report", "list", "--limit", 2)
    assert ([report["what"] for report in latest["reports"]], latest["more"]) == (["448", "449"], True)


class TestIsolation:
    @pytest.fixture
    def vault(self, remit, tmp_path):
        remit("block", "list")
        vault = remit.at(Repository.create(tmp_path / "vault", SHOP))
        vault("block", "list")
        return vault

    def test_no_report_enters_or_leaves_by_naming_a_repo(self, remit, vault):
        vault("brain", "isolate")
        for inside, other in ((remit, "vault"), (remit, str(vault.cwd)), (vault, "shop"), (vault, "later")):
            refusal = inside.refused("report", "add", "--class", "bug", "--what", "x", "--repo", other)
            assert refusal["refused"] == "isolated_brain"
            assert bring(inside, spool(line(repo=other)))["imported"] == 0
        assert vault("report", "show", add(vault))["brain"] == "vault"

    def test_what_was_filed_before_the_isolation_is_hidden_too(self, remit, vault, tmp_path):
        ids = [add(vault), add(vault, DISCOUNT, "--repo", "shop"), add(vault, DISCOUNT, "--repo", "nowhere")]
        before = remit("log", "head")["position"]
        vault("brain", "isolate")
        for past in ((), ("--at", before)):
            shown = remit("report", "list", *past)
            assert (shown["reports"], shown["excluded_count"]) == ([], 1)
        assert {remit.refused("report", "show", each)["refused"] for each in ids} == {"unknown_report"}
        assert set(listed(remit.at(tmp_path))) == set(ids)
