import subprocess
from itertools import product

from tests.support.command import Command
from tests.support.repository import Repository

TOPICS = ["".join(parts) for parts in product(("ba", "ko", "mu", "ri", "zo"), repeat=3)]


def project(root, commits, changed):
    """Each message names a new topic, and `changed(topic)` is the file that its commit edits."""
    places = ("src/{}.py", "examples/{}.py")
    files = {place.format(topic): f"def {topic}():\n    pass\n" for topic in TOPICS[: commits + 1] for place in places}
    repo, stream = Repository.create(root, files), ""
    for number, topic in enumerate(TOPICS[:commits]):
        message, text = f"Speed up the {topic}", f"{topic} = {number}\n"
        stream += f"commit refs/heads/trunk\ncommitter T <t@example.invalid> {2 * 10**9 + number} +0000\n"
        stream += f"data {len(message)}\n{message}\n" + (f"from {repo.head}\n" if number == 0 else "")
        stream += f"M 100644 inline {changed(topic)}\ndata {len(text)}\n{text}\n"
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=stream, text=True, check=True)
    repo.git("reset", "-q", "--hard")
    return repo


def test_ingest_reads_each_file_once(remit):
    first, second = remit("ingest"), remit("ingest")
    assert (first["files"], first["parsed"], first["read"], second["read"]) == (8, 6, 8, 0)
    assert "8 files and 1 commit" in remit.text("ingest")


def test_a_backtest_shows_remit_beside_bm25_with_a_reliability_table(tmp_path):
    repo = project(tmp_path / "zoo", 30, "src/{}.py".format)
    remit = Command(repo.root)
    result = remit("backtest", "--commits", 20)
    assert (result["commits"], result["cases"], result["remit"]["first_file_right"]) == (20, 20, 1)
    assert result["bm25"]["recall_in_8"] == 1
    assert (result["reliability"][0]["changed"], result["reliability"][-1]["changed"]) == (0, 1)
    assert "First file right" in remit.text("backtest", "--commits", 3)
    assert repo.git("status", "--porcelain") == ""


def test_a_case_sees_nothing_from_after_its_base(repo, remit):
    repo.commit("Quokka wombat numbat bilby", {"shop/cart.py": "def quokka_wombat(numbat, bilby): ...\n"})
    assert remit("delegate", "Quokka wombat numbat bilby")["anchors"][0]["path"] == "shop/cart.py"
    result = remit("backtest")
    assert (result["cases"], result["abstained"], result["remit"]["recall_in_8"]) == (1, 1, 0)
    assert result["calibration_error"] is None


def test_without_history_both_commands_say_so(remit):
    assert remit.refused("backtest")["refused"] == "not_enough_history"
    result = remit("tune")
    assert not result["adopted"]
    assert "0 cases" in result["reason"]
    assert not remit("tune", "--reset")["reset"]


def test_parameters_that_do_not_win_are_not_adopted(tmp_path):
    remit = Command(project(tmp_path / "zoo", 60, "src/{}.py".format).root)
    remit("ingest")
    head = remit("log", "head")
    assert "no better" in remit.text("tune")
    assert remit("log", "head") == head


def test_parameters_that_win_on_later_cases_rank_until_they_are_reset(tmp_path):
    remit = Command(project(tmp_path / "zoo", 60, "examples/{}.py".format).root)
    task = f"Speed up the {TOPICS[60]}"
    assert remit("delegate", task)["anchors"][0]["path"] == f"src/{TOPICS[60]}.py"
    tuned = remit("tune")
    assert tuned["adopted"], tuned
    assert (tuned["contest"]["fitted_on"], tuned["contest"]["tested_on"]) == (40, 20)
    packet = remit("delegate", task)
    assert (packet["parameters"]["name"], packet["anchors"][0]["path"]) == (
        tuned["parameters"],
        f"examples/{TOPICS[60]}.py",
    )
    assert not remit("tune")["adopted"]
    assert remit("tune", "--reset")["reset"]
    assert remit("delegate", task)["parameters"]["name"] == "shipped"
    assert remit("log", "audit")["ok"]


def test_outcomes_are_cases_too_but_failures_are_not(remit):
    for outcome in ("success", "failure"):
        packet = remit("delegate", "Round the discount")
        remit("debrief", packet["delegation_id"], "--outcome", outcome, "--touched", "shop/prices.py")
    assert remit("tune")["outcome_cases"] == 1
