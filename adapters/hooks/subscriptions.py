"""Which of each program's events Remit takes. `install` writes these, and a hook reads them before it imports more."""


class Subscription:
    def __init__(
        self,
        *,
        edit_tools: tuple[str, ...],
        spawn_tools: tuple[str, ...],
        matchers: dict[str, str | None],
        quiet: tuple[str, ...],
    ) -> None:
        self.edit_tools, self.spawn_tools, self._quiet = edit_tools, spawn_tools, quiet
        tools = {"edits": "|".join(edit_tools), "spawns": "|".join(spawn_tools)}
        self.matchers = {event: matcher and matcher.format(**tools) for event, matcher in matchers.items()}

    def is_quiet(self, event: str, tool: object, tool_input: object) -> bool:
        """Whether the agent need not wait: Remit has nothing to say, and no branch to look at before a commit."""
        precedes_commit = event in ("BeforeTool", "preToolUse") and speaks_of_a_commit(tool_input)
        return event in self._quiet and tool not in self.spawn_tools and not precedes_commit


def speaks_of_a_commit(tool_input: object) -> bool:
    command = tool_input.get("command") if isinstance(tool_input, dict) else None
    return isinstance(command, str) and "git" in command and "commit" in command


CLAUDE = Subscription(
    edit_tools=("Edit", "MultiEdit", "Write", "NotebookEdit"),
    spawn_tools=("Agent", "Task"),
    # A `WorktreeCreate` hook would replace git's own behaviour, so there is none.
    matchers={
        "SessionStart": None,
        "UserPromptSubmit": None,
        "PreToolUse": "{spawns}|{edits}|Bash",
        "PostToolUse": "{spawns}|{edits}|Bash",
        "SubagentStart": None,
        "SubagentStop": None,
        "Stop": None,
        "Notification": "idle_prompt",
        "SessionEnd": None,
    },
    quiet=("PostToolUse", "PostToolUseFailure", "SubagentStop", "StopFailure", "Notification", "SessionEnd"),
)
CODEX = Subscription(
    edit_tools=("apply_patch",),
    spawn_tools=("collaborationspawn_agent",),
    matchers={
        "SessionStart": None,
        "UserPromptSubmit": None,
        "PreToolUse": "{spawns}|{edits}|Bash",
        "PostToolUse": "{edits}|Bash",
        "SubagentStart": None,
        "SubagentStop": None,
        "Stop": None,
        "SessionEnd": None,
    },
    quiet=("PostToolUse", "SubagentStop", "SessionEnd"),
)
GEMINI = Subscription(
    edit_tools=("write_file", "replace"),
    spawn_tools=("invoke_agent",),
    matchers={
        "SessionStart": None,
        "BeforeAgent": None,
        "BeforeTool": "{spawns}|{edits}|run_shell_command",
        "AfterTool": "{spawns}|{edits}|run_shell_command",
        "AfterAgent": None,
        "SessionEnd": None,
    },
    quiet=("BeforeTool", "SessionEnd"),
)
CURSOR = Subscription(
    edit_tools=("Write", "Delete"),
    spawn_tools=("Task",),
    matchers={
        "sessionStart": None,
        "beforeSubmitPrompt": None,
        "preToolUse": "{spawns}|{edits}|Shell",
        "postToolUse": "{spawns}|{edits}|Shell",
        "afterFileEdit": None,
        "subagentStop": None,
        "stop": None,
        "sessionEnd": None,
    },
    quiet=("beforeSubmitPrompt", "preToolUse", "afterFileEdit", "subagentStart", "subagentStop", "sessionEnd"),
)
SUBSCRIPTIONS = {"claude": CLAUDE, "codex": CODEX, "gemini": GEMINI, "cursor": CURSOR}
