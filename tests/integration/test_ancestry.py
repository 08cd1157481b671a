import os
import subprocess

import pytest

from remit.adapters.process.host_processes import agent_process

SCRIPT = "echo ready; read line"


def agent_above(command):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as shell:
        shell.stdout.readline()
        return agent_process("host", shell.pid).pid, shell.pid


@pytest.mark.parametrize("option", ["-c", "-ec"])
def test_the_shell_that_runs_a_hooks_command_is_not_the_agent(option):
    assert agent_above(["sh", option, SCRIPT])[0] == os.getpid()


def test_an_agent_that_is_a_shell_script_is_the_agent(tmp_path):
    (tmp_path / "agent.sh").write_text(SCRIPT)
    found, script = agent_above(["sh", tmp_path / "agent.sh"])
    assert found == script
