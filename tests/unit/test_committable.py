import pytest

from remit.domain.attempts.leftovers import standing
from remit.domain.missions import committable, pre_commit
from remit.domain.missions.committable import ChangedFile, Storage
from remit.domain.missions.warnings import WarningKind, warning

TRACKED = {"package.json", "app.py", "action/dist/index.js", ".env.test", "big.bin"}
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
HUGE = committable.HUGE_FILE_BYTES + 1


def objections(*files, text=""):
    found = committable.to_leave_out(files, TRACKED, lambda path: text)
    return {(each.unfit, each.name) for each in found.values()}


@pytest.mark.parametrize(
    ("file", "unfit"),
    [
        (ChangedFile(".env", 9), "secret"),
        (ChangedFile("api/.ENV.local", 9), "secret"),
        (ChangedFile("deploy/id_ed25519", 9), "secret"),
        (ChangedFile(".env.example", 9), None),
        (ChangedFile(".env.test", 9), None),
        (ChangedFile(".env", 9, storage=Storage.ENCRYPTED), None),
        (ChangedFile("data.csv", HUGE), "bulk"),
        (ChangedFile("data.csv", HUGE, storage=Storage.LFS), None),
        (ChangedFile("big.bin", HUGE), None),
        (ChangedFile("shop/__pycache__/a.pyc", 9), "by_product"),
        (ChangedFile("node_modules", 9), "by_product"),
        (ChangedFile("tests/fixtures/node_modules/a/index.js", 9), "bulk"),
        (ChangedFile("dist/bundle.js", 9), "bulk"),
        (ChangedFile("action/dist/more.js", 9), None),
        (ChangedFile("build/release.sh", 9), None),
        (ChangedFile("shop/build/steps.py", 9), None),
        (ChangedFile("shop/venv/create.py", 9), None),
        (ChangedFile("shop/lib/money.py", 9, ignored=True), "ignored"),
        (ChangedFile("shop/build/steps.py", 9, ignored=True), "ignored"),
        (ChangedFile("build/release.sh", 9, ignored=True), "ignored"),
        (ChangedFile("dist/bundle.js", 9, ignored=True), "by_product"),
        (ChangedFile("build/scripts/release.py", 9, ignored=True), "ignored"),
        (ChangedFile("build/lib/app.py", 9, ignored=True), "by_product"),
        (ChangedFile("src/main.o", 9, ignored=True), "by_product"),
        (ChangedFile("run.log", 9, ignored=True), "by_product"),
        (ChangedFile("tests/fixtures/access.log", 9, ignored=True), "ignored"),
        (ChangedFile(".cache/plan.md", 9), "bulk"),
    ],
)
def test_what_stays_out_of_a_commit(file, unfit):
    assert [found for found, _ in objections(file)] == ([unfit] if unfit else [])


@pytest.mark.parametrize(
    ("folder", "mark", "unfit"),
    [("web/node_modules/", "a", "by_product"), ("any/", "pyvenv.cfg", "by_product"), ("web/build/", "a", "bulk")],
)
def test_a_folder_that_a_tool_made_is_named_once(folder, mark, unfit):
    files = [ChangedFile(f"{folder}{name}", 9) for name in (mark, *(f"lib/{n}.js" for n in range(300)))]
    assert objections(*files) == {(unfit, folder)}


def test_a_file_that_gains_a_secret_stays_out_unless_it_is_a_test_which_is_only_warned_of():
    source, test = ChangedFile("app.py", 9), ChangedFile("tests/test_app.py", 9)
    assert objections(source, test, text=f"key = '{TOKEN}'") == {("secret", "app.py")}
    warned = committable.committed_warnings([test], TRACKED, lambda path: TOKEN, lambda path: "")
    assert warned == [warning(WarningKind.SECRET_COMMITTED, [test.path])]


@pytest.mark.parametrize(
    ("path", "text", "secret"),
    [
        ("auth.go", "Password: b64Pwd,", False),
        ("auth.go", "computedKey := argon2.IDKey(", False),
        ("auth.py", "# password: Zx81kQpLm39vTTa7", True),
        ("auth.py", "API_KEY = 'Zx81kQpLm39vTTa7'", True),
        ("auth.py", f"# Try it with {TOKEN}", True),
        ("auth.py", "connect('postgres://shop:Zx81kQpLm39vTTa7@db.example/shop')", True),
        ("deploy.sh", "export DB_PASSWORD=Zx81kQpLm39vTTa7", True),
        ("settings.yml", "password: Zx81kQpLm39vTTa7", True),
    ],
)
def test_a_name_in_code_is_no_secret(path, text, secret):
    assert objections(ChangedFile(path, 9), text=text) == ({("secret", path)} if secret else set())


@pytest.mark.parametrize(
    ("text", "earlier", "marked"),
    [
        ("<<<<<<< HEAD\r\na\r\n=======\r\nb\r\n>>>>>>> trunk\r\n", "a\r\n", True),
        ("a\n=======\nb\n>>>>>>>>>> Stashed changes\n", "a\n", True),
        ("Install\n=======\n>>> import shop\n", "", False),
        ("More\n<<<<<<< HEAD\r\n", "<<<<<<< HEAD\n", False),
        ("<<<<<<< HEAD\n<<<<<<< HEAD\n", "<<<<<<< HEAD\n", True),
    ],
)
def test_only_markers_that_a_file_has_gained_count(text, earlier, marked):
    assert committable.has_conflict_markers(committable.added_lines(text, [earlier])) == marked


def test_a_manuals_example_key_is_committed_unless_it_is_a_providers_token():
    files = (ChangedFile("docs/api.md", 9), ChangedFile("examples/login.py", 9), ChangedFile("notes.txt", 9))
    assert objections(*files, text="API_KEY='Zx81kQpLm39vTTa7'") == {("secret", "notes.txt")}
    assert objections(*files, text=TOKEN) == {("secret", file.path) for file in files}


def test_the_owners_edits_in_many_attempts_are_one_note_that_hides_no_warning():
    taken, notes = (
        warning(WarningKind.STASH_TAKEN),
        [warning(WarningKind.CHECKOUT_CHANGED, [n]) for n in "abcdefghijklm"],
    )
    assert standing([taken, *notes], []) == [taken, warning(WarningKind.CHECKOUT_CHANGED, "abcdefghijklm")]


def test_a_file_is_left_out_only_until_a_commit_holds_it():
    stash, ignored = warning(WarningKind.STASH_TAKEN, ["a"]), warning(WarningKind.IGNORED_LEFT_OUT, ["a"])
    assert (standing([stash, ignored, stash], []), standing([stash, ignored], ["a"])) == ([stash, ignored], [stash])


def test_a_hook_is_made_of_the_scripts_that_it_runs_and_not_of_the_files_that_it_checks():
    script = (
        '#!/bin/sh\n./ci/a.sh && sh ci/b.sh\n"$(git rev-parse --show-toplevel)/ci/c"\nflake8 app.py\nsh -n run.sh\n'
    )
    paths = ["ci/a.sh", "ci/b.sh", "ci/c", ".pre-commit-config.yaml", "app.py", "run.sh"]
    assert pre_commit.parts_of(pre_commit.PreCommitHook("/hooks", script), paths) == paths[:4]
