import json
import sys
from pathlib import Path

from tests.support.runners import runners  # noqa: F401

AGENT = """
import json, os, sys
sys.path.insert(0, {project!r})
from tests.support.mcp import connected

with connected(os.getcwd()) as call:
    seen = {{
        "tools": [tool.name for tool in call.tools()],
        "peers": [peer["name"] for peer in call("list_peers")["peers"]],
        "answer": call("delegate__adder", task="Add 1 and 2")["output"],
        "excluded": call.refused("delegate__scratch", task="Add 1 and 2"),
    }}
print(json.dumps(seen))
"""


def test_a_run_has_a_tool_for_each_eligible_peer(remit, runners):
    (runners.folder / "agent.py").write_text(AGENT.format(project=str(Path(__file__).parents[2])))
    runners.priced("adder", answer="3", cost=0.1)
    runners.priced("scratch")
    runners.add("lead", f'"{sys.executable}" "$D/agent.py"', delegation={"enabled": True, "exclude": ["scratch"]})

    result = remit("run", "lead", "Add it up")
    seen = json.loads(result["output"])
    assert [name for name in seen["tools"] if "peer" in name or "__" in name] == ["list_peers", "delegate__adder"]
    assert (seen["peers"], seen["answer"], seen["excluded"]) == (["adder"], "3", "handoff_refused")
    assert result["delegated_cost_usd"] == 0.1
