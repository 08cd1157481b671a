"""Law 11: Remit calls no model, needs no daemon, and reaches the network only when the owner has asked."""

import psutil

# Python imports this in every process that the demo starts, its workers among them.
WATCH = """
import sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto", "watched"):
        with open({record!r}, "a") as record:
            print(event, file=record)

sys.addaudithook(watch)
sys.audit("watched")
"""


def test_the_whole_loop_opens_no_socket_and_leaves_no_process(remit, tmp_path):
    record, scratch = tmp_path / "record", tmp_path / "scratch"
    (tmp_path / "watch").mkdir()
    (tmp_path / "watch/sitecustomize.py").write_text(WATCH.format(record=str(record)))
    scratch.mkdir()
    with remit.with_env(PYTHONPATH=tmp_path / "watch", TMPDIR=scratch).start("demo", "--json") as demo:
        output, errors = demo.communicate()
    assert demo.returncode == 0, output + errors

    assert set(record.read_text().split()) == {"watched"}
    environments = ((process, process.info["environ"] or {}) for process in psutil.process_iter(["environ"]))
    started = [process for process, variables in environments if str(scratch) in variables.get("REMIT_HOME", "")]
    assert psutil.wait_procs(started, timeout=10)[1] == []
