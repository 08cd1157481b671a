"""Every way in which a hooked agent writes leaves digests of the lines that it added, and of no others."""

import json
import shutil
import subprocess
from hashlib import blake2s, sha256

import pytest

from remit.domain.lines.edits import MAX_DIGESTS
from tests.support.command import PROGRAM
from tests.support.hooked import Codex, Cursor, Gemini
from tests.support.repository import SHOP
from tests.support.writers import Editor, blame, by_hand

PRICES, CART = "shop/prices.py", "shop/cart.py"
TAXED = f"{SHOP[PRICES]}\n\ndef taxed(price):\n    return price * 1.2\n"
shown = pytest.mark.parametrize("shown", [True, False], ids=["shown", "empty response"])


@pytest.fixture
def claude(repo):
    return Editor(repo.root, "a")


def recorded(remit):
    return remit("log", "show", "--topic", "lines")["events"]


@shown
def test_an_edit_of_part_of_a_line_is_that_lines_alone(claude, remit, shown):
    claude.replace(PRICES, "/ 100", "// 100", shown=shown)
    assert blame(remit, PRICES) == ". a"


@shown
def test_a_write_over_a_file_adds_neither_its_committed_lines_nor_a_persons_unsaved_ones(claude, remit, repo, shown):
    repo.write({PRICES: f"import math\n{SHOP[PRICES]}"})
    claude.put(PRICES, f"import math\n{TAXED}", shown=shown)
    assert blame(remit, PRICES) == ". . . a a a a"


def test_a_write_with_no_word_of_the_file_before_it_is_compared_with_git_and_with_earlier_edits(claude, remit, repo):
    Editor(repo.root, "b").replace(PRICES, "/ 100", "// 100")
    repo.write({PRICES: (content := TAXED.replace("/ 100", "// 100"))})
    claude.send("PostToolUse", tool_name="Write", tool_input={"file_path": PRICES, "content": content})
    assert blame(remit, PRICES) == ". b a a a a"


@shown
def test_a_multi_edit_is_followed_through_each_of_its_steps(claude, remit, shown):
    steps = [("def cart_total", "TAX = 0\ndef cart_total"), ("TAX = 0", "TAX = 20"), ("sum(items)", "sum(items) + TAX")]
    after = SHOP[CART]
    for old, new in steps:
        after = after.replace(old, new)
    edits = [{"old_string": old, "new_string": new} for old, new in steps]
    claude.use("MultiEdit", CART, after, {"edits": edits}, {"originalFileContents": SHOP[CART]} if shown else {})
    assert blame(remit, CART) == ". . . a . a"


def test_a_replacement_everywhere_has_each_line_that_it_changed(claude, remit):
    claude.replace(CART, "percent", "rate", replace_all=True)
    assert blame(remit, CART) == ". . . a a"


def test_a_structured_patch_is_enough(claude, remit):
    lines = [
        " def discount(price, percent):",
        "+    assert percent <= 100",
        "     return price - price * percent / 100",
    ]
    after = "".join(f"{line[1:]}\n" for line in lines)
    claude.use("Write", PRICES, after, {"content": after}, {"structuredPatch": [{"newStart": 1, "lines": lines}]})
    assert blame(remit, PRICES) == ". a ."


def test_the_response_counts_and_not_a_file_that_a_person_has_changed_since(claude, remit, repo):
    repo.write({PRICES: SHOP[PRICES].replace("/ 100", "// 100") + "RATE = 5\n"})
    given = {"file_path": PRICES, "old_string": "/ 100", "new_string": "// 100"}
    claude.send("PostToolUse", tool_name="Edit", tool_input=given, tool_response={"originalFile": SHOP[PRICES]})
    assert blame(remit, PRICES) == ". a ."


@shown
def test_a_notebook_cell_is_found_among_its_json(claude, remit, repo, shown):
    def notebook(*source):
        return json.dumps({"cells": [{"cell_type": "code", "source": source}], "nbformat": 4}, indent=1) + "\n"

    repo.commit("A notebook", {"n.ipynb": (before := notebook("print('old')"))})
    after = notebook("total = 1 + 2\n", "print(total)")
    given = {"notebook_path": str(repo.root / "n.ipynb"), "new_source": "total = 1 + 2\nprint(total)"}
    response = {"original_file": before, "updated_file": after} if shown else {}
    claude.use("NotebookEdit", "n.ipynb", after, given, response)
    assert blame(remit, "n.ipynb:5-8") == ". a a ."


def shell(claude, command, path, lines, **flags):
    subprocess.run(["bash", "-c", command], cwd=claude.cwd, check=True)
    files = [{"filePath": str(claude.cwd / path), "hunks": [{"newStart": 1, "lines": lines}]}]
    diff = {"files": files, "changedFiles": [files[0]["filePath"]], **flags}
    claude.send("PostToolUse", tool_name="Bash", tool_input={"command": command}, tool_response={"bashEditDiff": diff})


def test_a_shell_has_the_lines_of_its_diff_even_if_it_commits_them_at_once(claude, remit):
    head, body = SHOP[PRICES].splitlines()
    command = f"sed -i s/100/1000/ {PRICES} && git -c user.name=T -c user.email=t@example.invalid commit -qam Finer"
    shell(claude, command, PRICES, [f" {head}", f"-{body}", f"+{body}0"])
    assert blame(remit, PRICES) == ". a"


def test_a_shell_that_moves_a_file_or_overlaps_another_command_wrote_no_line(claude, remit):
    shell(claude, f"mv {PRICES} moved.py", "moved.py", [f"+{line}" for line in SHOP[PRICES].splitlines()])
    shell(claude, "echo LIMIT = 3 > new.py", "new.py", ["+LIMIT = 3"], shared=True)
    assert recorded(remit) == []


def test_a_patch_of_several_files_adds_updates_and_moves(remit, repo):
    codex = Codex(repo.root, "c")
    call = codex.patching(
        *("*** Add File: shop/new.py", "+LIMIT = 3", "+", "+STEP = 1"),
        *(f"*** Update File: {CART}", "*** Move to: shop/basket.py", "@@ def cart_total(items, percent=0):"),
        *("-    return discount(sum(items), percent)", "+    return round(discount(sum(items), percent))"),
        *("*** End of File", f"*** Delete File: {PRICES}"),
    )
    moved = SHOP[CART].replace("discount(sum(items), percent)", "round(discount(sum(items), percent))")
    repo.write({"shop/new.py": "LIMIT = 3\n\nSTEP = 1\n", CART: None, "shop/basket.py": moved, PRICES: None})
    codex.send("PostToolUse", **call, tool_response="Exit code: 0\nOutput:\nSuccess.", model="gpt")
    assert (blame(remit, "shop/new.py"), blame(remit, "shop/basket.py")) == ("c c c", ". . . . c")
    assert remit("why", "shop/basket.py:5")["lines"][0]["model"] == "gpt"


@shown
@pytest.mark.parametrize("tool", ["write_file", "replace"])
def test_geminis_tools(remit, repo, shown, tool):
    gemini, tail = Gemini(repo.root, "g"), TAXED.removeprefix(SHOP[PRICES])
    given = {"content": TAXED} if tool == "write_file" else {"old_string": "100\n", "new_string": f"100\n{tail}"}
    call = {"tool_name": tool, "tool_input": {"file_path": PRICES, **given}}
    gemini.send("BeforeTool", **call)
    repo.write({PRICES: TAXED})
    display = {"originalContent": SHOP[PRICES], "newContent": TAXED}
    gemini.send("AfterTool", **call, tool_response={"returnDisplay": display} if shown else {})
    assert blame(remit, PRICES) == ". . g g g g"


def test_cursors_edit_counts_once_however_many_settings_run_the_hook(remit, repo):
    cursor = Cursor(repo.root, "u", installed=("cursor", "claude", "cursor"))
    by_hand(repo, PRICES, "/ 100", "// 100")
    cursor.send("afterFileEdit", file_path=PRICES, edits=[{"old_string": "/ 100", "new_string": "// 100"}])
    repo.write({"new.py": "LIMIT = 3\n"})
    cursor.send("afterFileEdit", file_path="new.py", edits=[{"old_string": "", "new_string": "LIMIT = 3\n"}])
    assert (blame(remit, PRICES), blame(remit, "new.py")) == (". u", "u")
    repo.write({"new.py": "LIMIT = 3\n" * 3})
    assert blame(remit, "new.py").count("u") <= 1


def test_an_edit_that_failed_was_refused_or_was_changed_by_a_person_adds_nothing(claude, remit, repo):
    repo.write({"new.py": "LIMIT = 3\n"})
    given = {"file_path": "new.py", "content": "LIMIT = 3\n"}
    claude.send("PreToolUse", tool_name="Write", tool_input=given)
    claude.send("PostToolUseFailure", tool_name="Write", tool_input=given, error="Denied")
    for response in ("Error: no such folder", {"success": False}, {"type": "create", "userModified": True}):
        claude.send("PostToolUse", tool_name="Write", tool_input=given, tool_response=response)
    codex = Codex(repo.root)
    for response in ("Exit code: 1\nOutput:\nFailed", "apply_patch verification failed: no such file"):
        codex.send("PostToolUse", **codex.patching("*** Add File: new.py", "+LIMIT = 3"), tool_response=response)
    Gemini(repo.root).send(
        "AfterTool", tool_name="write_file", tool_input=given, tool_response={"error": {"type": "x"}}
    )
    assert (recorded(remit), blame(remit, "new.py")) == ([], ".")


@pytest.mark.parametrize("junk", [None, 7, "text", [None], {"edits": 3, "structuredPatch": [{"lines": [None]}]}])
def test_a_response_of_any_shape_is_no_fault(claude, remit, repo, junk):
    for tool in ("Edit", "MultiEdit", "Write", "NotebookEdit"):
        claude.send("PostToolUse", tool_name=tool, tool_input={"file_path": PRICES, "edits": junk}, tool_response=junk)
    Cursor(repo.root).send("afterFileEdit", file_path=PRICES, edits=junk)
    assert blame(remit, PRICES) == ". ."


def test_a_huge_or_binary_write_is_left_out(claude, remit):
    claude.put("table.txt", "".join(f"row {number}\n" for number in range(MAX_DIGESTS)))
    claude.put("blob.bin", "a\0b\n")
    assert recorded(remit) == []
    assert remit.refused("why", "blob.bin")["refused"] == "invalid_input"


def test_an_export_confirms_no_guess_and_answers_again_once_it_has_the_key(claude, remit, home, tmp_path):
    line = "unlock_phrase = correct horse battery"
    claude.put("vault.py", f"{line}\n")
    exported, [key] = remit.text("log", "export"), (home / "line-keys").iterdir()
    guesses = (line, sha256(line.encode()).hexdigest()[:10], blake2s(line.encode(), digest_size=5).hexdigest())
    assert not any(each in exported for each in (*guesses, key.read_text().strip()))
    assert key.stat().st_mode & 0o077 == 0

    restored = remit.with_env(REMIT_HOME=tmp_path / "restored")
    restored("log", "import", "-", stdin=exported)
    assert (blame(restored, "vault.py"), restored("why", "vault.py")["missing_keys"]) == (".", [key.name])
    assert f"Copy line-keys/{key.name}" in restored.text("why", "vault.py")
    shutil.copytree(key.parent, tmp_path / "restored/line-keys")
    assert blame(restored, "vault.py") == "a"


def test_edits_under_a_lost_key_leave_the_newer_ones_readable_and_two_keys_work_together(claude, remit, home, tmp_path):
    claude.put(PRICES, TAXED)
    (home / "line-keys").rename(tmp_path / "lost")
    Editor(claude.cwd, "b").replace(PRICES, "1.2", "1.25")
    assert blame(remit, PRICES) == ". . . . . b"
    shutil.copytree(tmp_path / "lost", home / "line-keys", dirs_exist_ok=True)
    assert blame(remit, PRICES) == ". . a a a b"


def test_two_homes_on_one_server_share_the_key_outside_the_log(postgres, claude, remit, home, tmp_path):
    claude.put(PRICES, TAXED)
    [key], other = (home / "line-keys").iterdir(), remit.with_env(REMIT_HOME=tmp_path / "other")
    assert blame(other, PRICES) == ". . a a a a"
    assert (tmp_path / "other/line-keys" / key.name).read_text() == key.read_text()
    assert key.read_text().strip() not in other.text("log", "export")


def test_a_real_hook_keeps_what_it_saw_though_the_file_is_changed_and_committed_at_once(claude, remit, repo):
    by_hand(repo, PRICES, "/ 100", "// 100")
    given = {"file_path": PRICES, "old_string": "/ 100", "new_string": "// 100"}
    event = claude.event("PostToolUse", tool_name="Edit", tool_input=given, tool_response={})
    subprocess.run([PROGRAM, "hook", "claude"], input=event, text=True, check=True)
    by_hand(repo, PRICES, "def discount", "def rebate")
    commit = repo.commit("Both")
    runs = json.loads(remit.start("--json", "why", PRICES).communicate()[0])["lines"]
    assert [(run["agent"], run["commit"]) for run in runs] == [(None, commit), (claude.name, commit)]
