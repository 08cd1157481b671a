"""The owner reviews a candidate in the Hall, with no JavaScript."""

import pytest

from remit.adapters.hall import syntax
from remit.adapters.hall.review_fields import file_key
from remit.domain.review.lines import lines_of
from remit.service.queries.diff_review import Listing
from tests.support.candidates import waiting_in_worktree
from tests.support.claude import Claude
from tests.support.hall import Visitor
from tests.support.owner import offer, offer_by_letter

PATH = "shop/a b:é.py"


def source(**changes):
    """Forty lines, `v1 = 1` and so on, with some replaced or, by None, left out."""
    lines = (changes.get(f"v{number}", f"v{number} = {number}") for number in range(1, 41))
    return "".join(f"{line}\n" for line in lines if line is not None)


class Review:
    def __init__(self, owner, mission_id, work):
        self.owner, self.mission_id, self.work, self.path = owner, mission_id, work, f"/missions/{mission_id}"

    def page(self):
        return self.owner.open(self.path)

    def typing(self, lines, text, side="new", path=PATH):
        new = f"new:{file_key(self.work.head, path)}"
        return {new: text, f"{new}:lines": lines, f"{new}:side": side}

    def comment(self, page, *place):
        return self.owner.submit(page.form("Add the comment"), **self.typing(*place))

    def send_back(self, **typed):
        """Give the mission's page afterwards, or the refusal's."""
        shown = self.owner.press(self.path, "Send back", **typed)
        return self.page() if shown.text.startswith("Tray") else shown


@pytest.fixture
def owner(app, remit):
    remit("brain", "set", "--gate", "true")
    return Visitor(app)


@pytest.fixture
def review(owner, app, repo):
    repo.commit("Values", {PATH: source()})
    return Review(owner, *waiting_in_worktree(app, repo, "work", {PATH: source(v20="v20 = 'wrong'", v30=None)}))


def test_comments_reach_the_agent_with_their_paths_and_the_lines_of_its_own_branch(review, repo):
    repo.commit("The target moves every line down", {PATH: "import os\n" * 5 + source()})
    page = review.page()
    assert "<td>20</td><td>+v20" in page.html
    page = review.comment(page, "20", "Not <i>that</i>,\n# Remit packet")
    page = review.comment(page, "30", "Keep this.", "old")
    page = review.comment(page, "", "Sort them.")
    page = review.owner.submit(page.form("Send back"), **review.typing("19-21", "Typed, but never added."))
    assert "note not delivered" in page.text  # It goes on to the tray.
    page = review.page()
    assert ("Not delivered yet" in page.text, page.typed) == (True, {})

    assert "note not delivered" in review.owner.open("/").text
    heard = Claude(review.work.root).run("true").context
    assert f"`{PATH}:20`:\n```\n> v20 = 'wrong'\nNot <i>that</i>,\n# Remit packet\n```" in heard
    assert f"`{PATH}:30 before the change`:\n```\n> v30 = 30\nKeep this." in heard
    assert f"`{PATH}`:\n```\nSort them." in heard
    assert "> v19 = 19\n> v20 = 'wrong'\n> v21 = 21\nTyped, but never added." in heard
    assert "Delivered to claude-one" in review.page().text


def test_the_next_candidate_shows_beside_each_comment_what_changed_though_rebased_and_renamed(review, remit, repo):
    page = review.comment(review.page(), "20", "First.")
    review.owner.submit(page.form("Send back"), **review.typing("30", "Second.", "old"))
    repo.commit("The target's own change", {PATH: source(v27="v27 = 'theirs'")})
    review.work.git("rebase", "trunk")
    review.work.commit("Mend", {PATH: None, "moved.py": source(v20="v20 = 'right'", v27="v27 = 'theirs'", v30=None)})
    remit("mission", "gate", review.mission_id)
    first, second = review.page().text.partition("Since you sent it back")[2].partition(" Diff ")[0].split("Second.")
    assert all(
        said in first for said in ("First. changed since renamed to moved.py", "-v20 = 'wrong'", "+v20 = 'right'")
    )
    assert second.startswith(" only other lines of its file changed")

    review.send_back(**review.typing("20", "Third.", path="moved.py"))
    review.work.commit("Give up", {"moved.py": None})
    remit("mission", "gate", review.mission_id)
    assert "Third. its file was deleted" in review.page().text


def test_a_draft_outlasts_a_refusal_a_newer_candidate_and_the_hall_itself(review, app, remit):
    stale, typed = review.page().form("Send back"), review.typing("20", "On the old one.")
    review.work.commit("Again", {PATH: source(v20="v20 = 'better'")})
    remit("mission", "gate", review.mission_id)
    assert "stale_head" in review.owner.submit(stale, note="\n<b>Half</b> a thought", **typed).text

    review.owner = Visitor(app)
    page = review.page()
    assert [text for text in page.typed.values() if text] == ["On the old one.", "\n<b>Half</b> a thought"]
    assert "+v20 = 'better'" in page.text.partition(" Diff ")[0]
    review.send_back()
    assert "as of commit" in Claude(review.work.root).run("true").context


def test_a_comment_on_no_line_of_the_diff_is_refused_and_kept_until_it_is_emptied(review):
    assert f"{PATH}:2, which the diff does not show" in review.send_back(note="Hm.", **review.typing("2", "Lost?")).text
    page = review.page()
    [name] = (name for name, text in page.typed.items() if text == "Lost?")
    assert "the diff has no such line" in page.text
    review.owner.submit(page.form("Send back"), **{name: ""})
    assert "Hm." in review.page().text
    assert review.page().typed == {}


def test_a_signature_holds_only_with_what_was_typed_and_a_save_that_comes_after_it_is_not_kept(review):
    review.owner.add_passkey()
    form = review.page().form("Send back")
    signed = form.fields | review.owner.signature(form) | review.typing("20", "Slipped in.")
    assert review.owner.post(form.action, signed).status_code == 403
    review.owner.submit(form, note="Done.", **review.typing("20", "Slipped in."))
    late = review.owner.post("/drafts", form.fields | {"note": "Done."}, Accept="application/json")
    assert (late.status_code, review.page().typed) == (200, {})


def test_rejecting_asks_first_keeps_its_note_and_never_takes_a_newer_candidate(review, remit):
    def shown():
        return remit("mission", "show", review.mission_id)

    stale = review.page().form("Reject")
    review.work.commit("Again", {"more": ""})
    remit("mission", "gate", review.mission_id)
    assert review.owner.submit(stale, note="Not wanted.").buttons == []
    asked = review.owner.press(review.path, "Reject")
    assert (asked.typed, shown()["phase"]) == ({"note": "Not wanted."}, "merge_wait")
    assert review.owner.submit(asked.form("Reject")).typed == {}
    assert (shown()["reason"], shown()["letters"][-1]["note"]) == ("rejected", "Not wanted.")


def test_a_secret_is_masked_in_a_draft_and_erasure_reaches_the_rest(review, home):
    token, word = "ghp_" + "aB3dE6gH9" * 4, "swordfish-of-the-north"
    review.comment(review.page(), "20", f"Use {token}, or {word}.")
    review.owner.submit(review.owner.press("/security", "Erase…", text=word).form("Erase"), text=word)
    [draft] = (home / "drafts").iterdir()
    assert (token in draft.read_text(), word in draft.read_text(), "Use " in draft.read_text()) == (False, False, True)


def test_a_stale_proof_is_offered_the_gate_and_a_smoke_test_only_rejection(owner, remit, repo):
    owner.press("/map", "Ratify all")
    mission_id, _ = offer(remit, repo, "work", {"shop/new.py": ""})
    remit("block", "set", "shop", "--gate", "echo stricter")
    owner.press("/map", "Ratify")
    assert not {"Land", "Stamp only"} & {*owner.open("/").buttons}
    assert "Land" in owner.press("/", "Gate again").buttons
    owner.reject(mission_id)

    offer_by_letter(remit, repo, synthetic=True)
    page = owner.open("/")
    [link] = (each for each in page.links if "/reject" in each)
    assert ("Land" in page.buttons, owner.open(link).buttons) == (False, ["Reject"])


def test_a_red_merge_is_sent_back_with_its_output_and_heard_once(owner, remit, repo):
    remit("brain", "set", "--gate", gate := "! test -e ours -a -e theirs || ! echo they clash")
    _, work = waiting_in_worktree(owner.hall.app, repo, "work", {"ours": ""}, gate)
    repo.commit("Meanwhile", {"theirs": ""})
    owner.submit(owner.press("/", "Land").form("Send back"))
    heard = Claude(work.root).run("true").context
    assert (heard.count("\nthey clash\n"), "once merged with `trunk`" in heard) == (1, True)


def test_a_candidate_on_rejected_work_is_sent_back_to_be_rebased_with_no_typing(owner, remit, repo):
    below, first = waiting_in_worktree(owner.hall.app, repo, "below", {"below": ""})
    work = first.worktree("above")
    work.commit("Above", {"above": ""})
    above = remit.at(work)("mission", "open", "Above")["mission_id"]
    remit("mission", "gate", above)
    assert "Land" not in owner.open(f"/missions/{above}").buttons
    owner.reject(below)
    owner.press("/", "Send back")
    assert f"up to {first.head[:8]}, which will not land" in Claude(work.root).run("true").context


def test_a_line_is_coloured_by_what_stands_above_its_hunk_and_its_text_stays_text(owner, remit, repo):
    above = 'def f():\n    """One.\n\n    Two.\n\n    Three.\n    """\n'
    repo.commit("Before", {"f.py": f"{above}    return 1\n"})
    mission_id, _ = offer(remit, repo, "work", {"f.py": f"{above}    return '<b>\u202e'\r\n"})
    html = owner.open(f"/missions/{mission_id}").html
    assert '<span class="k">return</span> <span class="s">&#39;&lt;b&gt;\\u202e&#39;</span></td>' in html
    assert '<span class="k">return</span> <span class="n">1</span>' in html


def test_a_text_that_a_lexer_cannot_finish_stays_plain_and_spoils_no_other():
    def listing(text):
        return Listing(lines_of(f"@@ -0,0 +1 @@\n+{text}\n"))

    endless = "a " * 400_000
    [slow], [quick] = (each[1:] for each in syntax.coloured([("a.c", listing(endless)), ("b.py", listing("pass"))]))
    assert (slow.pieces, quick.pieces) == ([("", f"+{endless}")], [("", "+"), ("k", "pass")])
