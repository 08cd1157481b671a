import os
import random
import shutil
import sqlite3
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from remit.adapters.codemap import cache, contents, inverter, reader, spill_file, workers
from remit.adapters.codemap.languages import registry
from remit.domain.refusals import Code, Refusal
from tests.support.repository import SHOP, Repository
from tests.support.surveys import Surveyor

TASK = "Round the discount of a price"


@pytest.fixture
def survey(tmp_path):
    return Surveyor(tmp_path / "cache")


def graph(surveyor, repo):
    def edges(tree, history):
        return {
            path: [sorted(tree.paths[other] for other in side(file)) for side in (tree.imports, tree.importers)]
            for path, file in tree.numbers.items()
        }

    return surveyor.codemap.consult(*surveyor.state(repo), edges)


def test_an_edit_rereads_only_that_file(survey, repo):
    assert survey.ingest(repo).read == len(SHOP)
    repo.write({"shop/prices.py": "def rebate(): ...\n"})
    assert survey.ingest(repo).read == 1
    repo.commit("Rebate")
    assert survey.ingest(repo).read == 0


def test_a_new_worktree_and_another_clone_start_warm(survey, repo, tmp_path):
    assert not survey.codemap.is_warm(survey.state(repo)[0])
    survey.ingest(repo)
    worktree = repo.worktree("side")
    repo.git("clone", "-q", ".", tmp_path / "clone")
    assert survey.codemap.is_warm(survey.state(worktree)[0])
    assert survey.ingest(worktree).read == survey.ingest(Repository(tmp_path / "clone")).read == 0


def test_a_file_of_secrets_is_known_by_its_path_only_and_an_older_index_goes(survey, repo, tmp_path):
    (older := tmp_path / "cache" / "v3.1").mkdir(parents=True)
    (older / "memo.sqlite").write_text("quokka")
    repo.write({"deploy/server.key": "quokka", ".env.example": "wombat"})
    repo.commit("Deploy")
    repo.write({".env.local": "MAIL=quokka"})
    assert survey.ingest(repo).read == len(SHOP) + 1
    assert graph(survey, repo).keys() >= {"deploy/server.key", ".env.local"}
    cached = b"".join(file.read_bytes() for file in (tmp_path / "cache").rglob("*") if file.is_file())
    assert (b"wombat" in cached, b"quokka" in cached) == (True, False)


def test_untracked_files_are_seen_and_ignored_or_deleted_ones_are_not(survey, repo):
    survey.ingest(repo)
    repo.write({"shop/coupon.py": "def coupon(discount): ...\n", ".env": "coupon discount", "shop/prices.py": None})
    offered = survey.paths(repo, "Let a coupon give a discount")
    assert offered[0] == "shop/coupon.py"
    assert not {".env", "shop/prices.py"} & set(offered)


def test_the_same_content_has_one_fingerprint_before_and_after_its_commit(survey, repo):
    clean = survey(repo, TASK).fingerprint
    repo.write({"notes.txt": "discount"})
    dirty = survey(repo, TASK).fingerprint
    repo.commit("Notes")
    assert clean != dirty == survey(repo, TASK).fingerprint


def test_a_ranking_does_not_depend_on_what_was_cached(survey, repo, tmp_path):
    chance = random.Random(3)
    names = ["alpha", "beta", "gamma", "delta", "prices", "cart", "__init__"]
    survey.ingest(repo)
    for step in range(12):
        for _ in range(2):
            path = f"shop/{chance.choice(names)}.py"
            one, other, name = chance.sample(names[:-1], 3)
            text = f"from shop.{one} import {one}_price\nfrom shop import {other}_price, {name}\n"
            text += f"def {path[5:-3]}_price(discount): return {'discount + ' * chance.randrange(3)}1\n"
            repo.write({path: None if (repo.root / path).exists() and chance.random() < 0.3 else text})
        if step % 4 == 3:
            repo.commit(f"Change the price of {one}")
        fresh = Surveyor(tmp_path / f"fresh-{step}")
        assert survey(repo, TASK) == fresh(repo, TASK)
        assert graph(survey, repo) == graph(fresh, repo)
    assert list(survey.cache.rglob("*.patch"))


@pytest.mark.parametrize(
    ("files", "change", "importer", "imported"),
    [
        ({"a/x.py": "import b.late\n"}, {"b/late.py": "pass\n"}, "a/x.py", "b/late.py"),
        ({"a/x.py": "import b.c\n"}, {"b/c.py": "pass\n"}, "a/x.py", "b/c.py"),
        ({"ui/a/x.ts": "import {y} from '..'\n"}, {"ui/index.ts": "export const y = 1\n"}, "ui/a/x.ts", "ui/index.ts"),
        (
            {"x.ts": "import {y} from '@lib'\n", "src/y.ts": "export const y = 1\n"},
            {"tsconfig.json": '{"compilerOptions": {"paths": {"@lib": ["./src/y.ts"]}}}'},
            "x.ts",
            "src/y.ts",
        ),
        (
            {"go.mod": "module m\n", "p/a.go": "package p\nfunc A() { Later() }\n", "p/b.go": "package p\n"},
            {"p/b.go": "package p\nfunc Later() {}\n"},
            "p/a.go",
            "p/b.go",
        ),
    ],
)
def test_a_change_to_one_file_can_resolve_an_import_in_another(survey, repo, files, change, importer, imported):
    repo.commit("Import what is not there", files)
    assert imported not in graph(survey, repo)[importer][0]
    repo.write(change)
    assert importer in graph(survey, repo)[imported][1]


def shelves(surveyor):
    found = {}
    for file in (*surveyor.cache.rglob("*.base"), *surveyor.cache.rglob("*.patch")):
        with closing(sqlite3.connect(file)) as database:
            found[file.name] = sorted(database.execute("SELECT * FROM shelf"))
    return found


def test_a_base_and_a_patch_are_the_same_however_little_is_held_in_memory(survey, repo, tmp_path, monkeypatch):
    def build(surveyor):
        repo.git("reset", "-q", "--hard")
        repo.git("clean", "-fdq")
        surveyor.ingest(repo)
        repo.write({"pyproject.toml": "", "shop/prices.py": None, "shop/tax.py": "import shop.cart\nprice = 1\n"})
        surveyor.ingest(repo)
        return shelves(surveyor)

    roomy = build(survey)
    for module, bound in (
        (inverter, "MAX_HELD_BYTES"),
        (inverter, "BUCKETS"),
        (spill_file, "IN_MEMORY_BYTES"),
        (contents, "BATCH_BYTES"),
        (workers, "REQUEST_BYTES"),
        (registry, "MAX_NAMES_REMEMBERED"),
    ):
        monkeypatch.setattr(module, bound, 3)
    assert len(roomy) == 2
    assert build(Surveyor(tmp_path / "cramped")) == roomy


def test_memory_does_not_grow_with_the_vocabulary(survey, repo, monkeypatch):
    chance = random.Random(1)
    texts = (" ".join("".join(chance.choices("bcdfgklmnp", k=9)) for _ in range(400)) for _ in range(100))
    repo.write({f"notes/{number}.txt": text for number, text in enumerate(texts)})
    survey.ingest(repo)
    for base in survey.cache.rglob("*.base"):
        base.unlink()
    monkeypatch.setattr(inverter, "MAX_HELD_BYTES", 400_000)
    monkeypatch.setattr(inverter, "BUCKETS", 32)
    monkeypatch.setattr(spill_file, "IN_MEMORY_BYTES", 1)
    tracemalloc.start()
    try:
        survey.ingest(repo)
        assert tracemalloc.get_traced_memory()[1] < 2_000_000  # Held whole, the 40,000 words take 8 MB.
    finally:
        tracemalloc.stop()


def test_a_reading_that_leaves_the_memo_during_a_build_is_read_again(survey, repo, tmp_path):
    survey.ingest(repo)
    for base in survey.cache.rglob("*.base"):
        base.unlink()
    repo.commit("Add", {"a.py": "discount = 1\n"})

    def empty_the_memo(done, total):
        if total == 1:
            with closing(sqlite3.connect(next(survey.cache.rglob("memo.sqlite")))) as memo, memo:
                memo.execute("DELETE FROM memo WHERE rowid < (SELECT max(rowid) FROM memo)")

    assert survey.codemap.ingest(*survey.state(repo), empty_the_memo).read > 1
    (fresh := Surveyor(tmp_path / "fresh")).ingest(repo)
    assert shelves(survey) == shelves(fresh)


def test_a_memo_smaller_than_the_tree_costs_no_second_reading_and_keeps_its_size(survey, repo, monkeypatch):
    monkeypatch.setattr(cache, "MEMO_SIZE", 2)
    repo.commit("Copy", {"zz/prices.py": SHOP["shop/prices.py"]})
    assert survey.ingest(repo).read == len(SHOP)
    with closing(sqlite3.connect(next(survey.cache.rglob("memo.sqlite")))) as memo:
        assert memo.execute("SELECT count(*) FROM memo").fetchone() == (2,)


def _flip_bytes(file):
    file.write_bytes(file.read_bytes().replace(b"shop/", b"shoq/"))


@pytest.mark.parametrize(
    "damage",
    [
        os.unlink,
        _flip_bytes,
        lambda file: file.write_bytes(b""),
        lambda file: file.write_bytes(b"garbage" * 999),
        lambda file: os.truncate(file, file.stat().st_size // 2),
    ],
)
@pytest.mark.parametrize("which", ["*.base", "*.patch", "*.history", "*.pointer", "*.*"])
def test_a_damaged_cache_rebuilds_itself(survey, repo, damage, which):
    survey.ingest(repo)
    repo.write({"shop/tax.py": "price = 1\n"})
    before = survey(repo, TASK)
    for file in filter(os.path.isfile, list(survey.cache.rglob(which))):
        damage(file)
    assert survey(repo, TASK) == before


def test_what_a_killed_build_left_goes_at_the_next(survey, repo):
    survey.ingest(repo)
    base = next(survey.cache.rglob("*.base"))
    base.rename(base.with_suffix(".part"))
    assert survey.ingest(repo).read == 0
    assert (base.exists(), list(survey.cache.rglob("*.part"))) == (True, [])


def test_many_surveys_can_start_on_a_deleted_cache_at_once(survey, repo):
    before, state = survey(repo, TASK), survey.state(repo)
    shutil.rmtree(survey.cache)
    with ThreadPoolExecutor(6) as threads:
        found = list(threads.map(lambda _: survey.codemap.ingest(*state), range(6)))
    assert {each.fingerprint for each in found} == {before.fingerprint}
    assert sum(each.read for each in found) == len(SHOP)


def test_workers_read_what_one_process_would_and_run_none_of_the_repository(survey, repo, tmp_path, monkeypatch):
    repo.write({f"{name}.py": f"open({str(tmp_path / 'ran')!r}, 'w')\n" for name in ("pickle", "signal", "msgspec")})
    monkeypatch.chdir(repo.root)
    alone = survey(repo, TASK)
    monkeypatch.setattr(reader, "BYTES_PER_WORKER", 1)
    monkeypatch.setattr(workers, "REQUEST_BYTES", 1)
    monkeypatch.setattr(workers, "HUGE_REQUEST_BYTES", 100)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    assert Surveyor(tmp_path / "other")(repo, TASK) == alone
    assert not (tmp_path / "ran").exists()


def test_awkward_files_are_known_by_their_paths_and_never_outrank_code(survey, repo):
    (repo.root / "logo.png").write_bytes(b"\x89PNG\0discount price")
    (repo.root / "latin.py").write_bytes(b"# caf\xe9\ndef broken(:\n")
    copy = SHOP["shop/prices.py"]
    generated = f"# Code generated by a tool. DO NOT EDIT.\n{copy}"
    repo.write({"huge.txt": "discount " * 200_000, "vendor/prices.py": copy, "made/prices.py": generated})
    repo.write({"shop/prêt à porter.py": "def vêtement(): ...\n", "ja.md": "割引を計算する\n"})
    for _ in ("untracked", "committed"):
        assert survey.paths(repo, TASK)[0] == "shop/prices.py"
        assert survey.paths(repo, "Replace logo.png")[0] == "logo.png"
        assert survey.paths(repo, "Vêtement")[0] == "shop/prêt à porter.py"
        assert "ja.md" in survey.paths(repo, "割引の計算")
        repo.commit("Add")


def test_a_symlink_out_of_the_repository_is_not_followed(survey, repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "private.py").write_text("def quokka_wombat(): ...\n")
    (repo.root / "link.py").symlink_to(tmp_path / "outside" / "private.py")
    (repo.root / "folder").symlink_to(tmp_path / "outside")
    for _ in ("untracked", "committed"):
        with pytest.raises(Refusal) as refused:
            survey(repo, "quokka wombat")
        assert refused.value.code is Code.UNSCOPABLE
        repo.commit("Link")


def test_a_submodule_is_left_out(survey, repo, tmp_path):
    inner = Repository.create(tmp_path / "inner", {"prices.py": SHOP["shop/prices.py"]})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.root, "inner")
    for _ in ("staged", "committed"):
        assert not [path for path in survey.paths(repo, "inner discount price") if path.startswith("inner")]
        repo.commit("Embed")


@pytest.mark.parametrize(
    "options", [["--depth=1"], ["--filter=blob:none"], ["--filter=tree:0"], ["--filter=blob:none", "--sparse"]]
)
def test_shallow_and_partial_clones_are_read_without_their_origin(survey, repo, tmp_path, options):
    repo.commit("Round prices", {"shop/prices.py": "def discount(price): return round(price)\n"})
    repo.commit("Describe the discount", {"README.md": "A discount on each price.\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", *options, repo.root.as_uri(), tmp_path / "clone")
    shutil.rmtree(repo.root)
    clone = Repository(tmp_path / "clone")
    clone.git("checkout", "-q", "--detach")
    assert "shop/prices.py" in survey.paths(clone, TASK)


def test_a_repository_with_no_commit_is_ranked_from_its_files(survey, tmp_path):
    young = Repository.create(tmp_path / "young", {})
    with pytest.raises(Refusal) as refused:
        survey(young, TASK)
    assert refused.value.code is Code.NEEDS_INGEST
    young.write(SHOP)
    assert survey.paths(young, TASK)[0] == "shop/prices.py"


def test_a_file_that_changes_while_it_is_read_does_not_poison_the_cache(survey, repo):
    repo.write({"late.py": "def quokka(): ...\n"})
    state = survey.state(repo)
    repo.write({"late.py": "def wombat(): ...\n"})
    survey.codemap.ingest(*state)
    repo.write({"late.py": "def quokka(): ...\n"})
    assert survey.paths(repo, "quokka")[0] == "late.py"


def test_too_many_files_are_refused(survey, repo, monkeypatch):
    monkeypatch.setattr(contents, "MAX_FILES", len(SHOP) - 1)
    with pytest.raises(Refusal) as refused:
        survey(repo, TASK)
    assert refused.value.code is Code.TOO_LARGE
