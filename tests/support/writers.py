"""Agents that really change files, and report each edit as their programs do."""

from tests.support.claude import Claude


class Editor(Claude):
    """Claude Code, with the responses that its tools give. `shown=False` leaves those empty."""

    @property
    def name(self):
        return f"claude-{self.session}" + (f"/{self.own['agent_id']}" if self.own else "")

    def use(self, tool, path, text, given, response):
        call = {"tool_name": tool, "tool_input": {"file_path": str(self.cwd / path), **given}}
        self.send("PreToolUse", **call)
        (self.cwd / path).parent.mkdir(parents=True, exist_ok=True)
        (self.cwd / path).write_bytes(text.encode(errors="surrogateescape"))
        self.send("PostToolUse", **call, tool_response=response, model="opus")

    def read(self, path):
        file = self.cwd / path
        return file.read_bytes().decode(errors="surrogateescape") if file.exists() else None

    def put(self, path, content, *, shown=True):
        before = self.read(path)
        response = {"type": "create" if before is None else "update", "originalFile": before}
        self.use("Write", path, content, {"content": content}, response if shown else {})

    def replace(self, path, old, new, *, shown=True, **flags):
        before = self.read(path)
        assert old in before
        after = before.replace(old, new, -1 if flags.get("replace_all") else 1)
        response = {"originalFile": before.encode(errors="surrogateescape").decode(errors="replace")}
        self.use("Edit", path, after, {"old_string": old, "new_string": new, **flags}, response if shown else {})


def by_hand(repo, path, old, new):
    text = (repo.root / path).read_text()
    assert old in text
    repo.write({path: text.replace(old, new, 1)})


def blame(remit, place, *flags):
    """The end of each line's agent's name, or a dot where it has none, with a space between."""
    runs = remit("why", place, *flags)["lines"]
    names = ((run["agent"] or ".").rpartition("-")[2] for run in runs for _ in range(run["start"], run["end"] + 1))
    return " ".join(names)
