"""How to ask every command and MCP tool about another brain.

In a probe, `{claim}` and its like stand for the other brain's ids, and `{own_claim}` for the asker's own.
A probe holds no marker, so any marker in its answer has leaked.
"""

import click

from remit.adapters.cli.root import remit
from remit.domain.orientation.cockpit import Slot

TOPIC = "Retry failed uploads"

COMMANDS = {
    "tray": [()],
    "hall": [("--no-open", "--port", "0")],
    "board": [(), ("--all-brains",)],
    "tidy": [(), ("--yes",)],
    "delegate": [(TOPIC,)],
    "debrief": [("{delegation}", "--outcome", "success"), ("{delegation}", "--amend", "--reason", "Wrong")],
    "delegations": [()],
    "ingest": [()],
    "backtest": [()],
    "tune": [()],
    "replay": [("{delegation}",), ("{own_delegation}",), ("--all",), ("--fence", ".", "--since", "2020-01-01")],
    "calibration": [()],
    "cost": [("--csv",), *(("--by", each) for each in ("agent", "model", "program", "brain", "mission", "day"))],
    "north": [(), (TOPIC,)],
    "cockpit": [(), *((slot,) for slot in Slot)],
    "mission open": [
        (TOPIC, "--delegation", "{delegation}"),
        (TOPIC, "--block", "{block}"),
        (TOPIC, "--after", "{mission}"),
    ],
    "mission post": [("{mission}", "--phase", "executing"), ("--file", "{letter}")],
    "mission gate": [("{mission}",), ("--ready",)],
    "mission show": [("{mission}",), ("{own_mission}",), ("msn_",)],
    "mission archive": [("{mission}",)],
    "mission spawn": [("{mission}", "--runner", "{runner}")],
    "mission logs": [("{mission}",)],
    "mission answer": [("{mission}", "Yes")],
    "mission cancel": [("{mission}",)],
    "mission retry": [("{failed}",)],
    "plan add": [("{plan_file}", "--to", "{plan}")],
    "plan list": [()],
    "plan show": [(), ("{plan}",), ("pln_",)],
    "plan start": [("{plan}", "--runner", "{runner}")],
    "plan stop": [("{plan}",)],
    "presence beat": [("--path", "shop/uploader.py"), ("--block", "{block}")],
    "presence list": [()],
    "presence leave": [()],
    "memory add": [(TOPIC,)],
    "memory recall": [
        (TOPIC,),
        (TOPIC, "--tier", "medulla"),
        (TOPIC, "--tier", "all-brains"),
        ("", "--tier", "all-brains"),
    ],
    "memory list": [(), ("--tier", "all-brains")],
    "memory show": [("{claim}",), ("{copy}",), ("{own_copy}",), ("clm_",)],
    "memory learn": [("{claim}", "helped"), ("{copy}", "wrong")],
    "memory promote": [("{claim}", "--reason", TOPIC), ("{own_claim}", "--reason", TOPIC)],
    "memory demote": [("{claim}",), ("{copy}",)],
    "memory consolidate": [("{own_claim}", "{claim}"), ("{own_claim}", "{copy}")],
    "memory approve": [("{copy}",)],
    "portfolio": [()],
    "report add": [("--class", "bug", "--what", TOPIC), ("--class", "bug", "--what", TOPIC, "--repo", "{root}")],
    "report import": [("{letter}",)],
    "report list": [()],
    "report show": [("{report}",), ("{own_report}",)],
    "sweep": [("--dry-run",), ()],
    "runner add": [("{letter}",)],
    "runner limits": [()],
    "runner list": [()],
    "runner trust": [("{runner}",)],
    "runner release": [("{runner}",)],
    "runner remove": [("{runner}",)],
    "runner tune": [("{runner}",), ("{own_runner}",)],
    "run": [("{runner}", TOPIC), ("--fork", "{run}"), ("{own_runner}", "--dry-run")],
    "peer list": [()],
    "peer ask": [("{runner}", TOPIC)],
    "lineage": [(), ("{run}",)],
    "metrics": [()],
    "install": [("claude",)],
    "doctor": [(), ("--gate",), ("--runner", "{runner}")],
    "uninstall": [("claude",)],
    "brain list": [()],
    "brain link": [("{brain}",), ("nowhere",)],
    "brain set": [("--gate", "true")],
    "block list": [()],
    "block propose": [()],
    "block set": [("{block}", "--path", "shop")],
    "why": [("shop/uploader.py",), ("{root}/shop/uploader.py:1",)],
    "activity": [(), ("--all-brains", "--since", "1d"), ("{root}/shop",)],
    "log show": [(), ("--stream", "{claim}"), ("{root}/shop",)],
    "log head": [()],
    "log verify": [()],
    "log export": [()],
    "log import": [("{letter}",)],
    "log rebuild": [()],
    "log audit": [()],
    "notify set": [("true",)],
    "pause": [()],
    "resume": [()],
}

NOT_PROBED = {
    "brain isolate": "It would change the order that is being tried.",
    "demo": "It runs in a scratch home of its own.",
    "hook": "Its events are probed one by one.",
    "mcp": "Its tools are probed one by one.",
}

TOOLS = {
    "north": [{}, {"task": TOPIC}, {"worktree": "{root}"}],
    "cockpit": [{}, *({"slot": slot} for slot in Slot)],
    "delegate": [{"task": TOPIC}, {"task": TOPIC, "worktree": "{root}"}],
    "debrief": [{"delegation_id": "{delegation}"}],
    "mission_open": [{"title": TOPIC, "delegation_id": "{delegation}"}],
    "mission_post": [{"mission_id": "{mission}", "phase": "executing"}],
    "mission_gate": [{"mission_id": "{mission}"}],
    "board": [{}, {"mission_id": "{mission}"}, {"mission_id": "{own_mission}"}, {"plan_id": "{plan}"}],
    "plan_add": [{"plan_id": "{plan}", "tasks": [{"key": "more", "title": TOPIC}]}],
    "presence": [{"action": "list"}, {"paths": ["shop/uploader.py"]}],
    "report": [{"kind": "bug", "what": TOPIC}, {"kind": "bug", "what": TOPIC, "repo": "{root}"}],
    "list_peers": [{}],
    "memory_add": [{"text": TOPIC}],
    "memory_recall": [{"query": TOPIC}, {"query": TOPIC, "tier": "all-brains"}],
    "memory_learn": [{"claim_id": "{copy}", "feedback": "helped"}],
}

HOOKS = [
    {"hook_event_name": "SessionStart", "source": "startup"},
    {"hook_event_name": "PreToolUse", "tool_name": "Agent", "tool_input": {"prompt": TOPIC}},
]


def registered(group=remit, words=()):
    """Every command that can be run, by its words."""
    context, found = click.Context(group), {}
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        is_group = isinstance(command, click.Group)
        found |= registered(command, (*words, name)) if is_group else {" ".join((*words, name)): command}
    return found
