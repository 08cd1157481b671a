"""A generated history: code with many braces, blanks and repeated lines, and every way in which git rewrites it."""

from itertools import count
from pathlib import Path
from random import Random

from benchmarks.why_history import Line, ScriptedAgent, Worktree, rewritten

NOUNS = ("cart", "price", "order", "user", "item", "token", "page", "file", "rate", "stock", "tax", "queue")
VERBS = ("load", "save", "check", "parse", "send", "merge", "count", "render", "find", "close")
IDIOMS = (
    ("if err != nil {", "\treturn nil, err", "}"),
    ("mu.Lock()", "defer mu.Unlock()"),
    ("if !ok {", "\tcontinue", "}"),
    ("count++",),
    ("log.Flush()",),
    ("",),
)
PERSONS_SHARE = 0.3
AGENTS = tuple(ScriptedAgent(program, f"s{n}") for n, program in enumerate(("claude", "codex", "gemini", "claude")))


class Story:
    def __init__(self, root: Path, seed: int) -> None:
        self.random, self._numbers = Random(seed), count(1)
        root.mkdir(parents=True)
        self.tree = Worktree(root)
        self.tree.git("init", "-q", "-b", "main")
        for _ in range(4):
            self.tree.save(self._new_path(), [Line(text, None) for text in self._file()])
        self.tree.commit()

    def tell(self, episodes: int) -> Worktree:
        """Each episode is some work that reaches `main` in one way. The last is left uncommitted."""
        ways = (self._on_main, self._on_main, self._amended, self._renamed, self._abandoned, *[self._on_branch] * 4)
        for _ in range(episodes):
            self.random.choice(ways)()
        self._work(self.tree, list(self.tree.files))
        self._rename()
        return self.tree

    def _on_main(self) -> None:
        self._work(self.tree, list(self.tree.files))
        self.tree.commit()

    def _amended(self) -> None:
        self._on_main()
        self._work(self.tree, list(self.tree.files))
        self.tree.commit("--amend")

    def _renamed(self) -> None:
        self._work(self.tree, list(self.tree.files))
        self._rename()
        self.tree.commit()

    def _abandoned(self) -> None:
        branch, _ = self._branch()
        self._work(branch, list(branch.files))
        branch.commit()

    def _on_branch(self) -> None:
        """Work goes on in two worktrees at once, in different files, so that git can join them by itself."""
        (branch, name), main = self._branch(), self.tree
        base, paths = main.git("rev-parse", "HEAD"), self.random.sample(sorted(main.files), len(main.files))
        theirs, ours, before = paths[::2], paths[1::2], dict(branch.files)
        for _ in range(self.random.randint(1, 3)):
            for tree, own in ((branch, theirs), (main, ours)):
                self._work(tree, own)
                tree.commit()
        match self.random.choice(("merge", "rebase", "squash", "cherry-pick")):
            case "merge":
                main.git("merge", "-q", "--no-edit", name)
            case "rebase":
                branch.git("rebase", "-q", "main")
                main.git("merge", "-q", "--ff-only", name)
            case "squash":
                main.git("merge", "-q", "--squash", name)
                main.commit()
            case "cherry-pick":
                main.git("cherry-pick", "--keep-redundant-commits", f"{base}..{name}")
        main.files |= {path: lines for path, lines in branch.files.items() if lines is not before.get(path)}
        main.git("worktree", "remove", str(branch.root))
        main.git("branch", "-qD", name)

    def _branch(self) -> tuple[Worktree, str]:
        name = f"work{next(self._numbers)}"
        self.tree.git("worktree", "add", "-q", "-b", name, str(root := self.tree.root.with_name(name)))
        return Worktree(root, dict(self.tree.files)), name

    def _rename(self) -> None:
        old, new = self.random.choice(sorted(self.tree.files)), self._new_path()
        (self.tree.root / old).rename(self.tree.root / new)
        self.tree.files[new] = self.tree.files.pop(old)

    def _work(self, tree: Worktree, paths: list[str]) -> None:
        for _ in range(self.random.randint(2, 6)):
            agent = None if self.random.random() < PERSONS_SHARE else self.random.choice(AGENTS)
            if self.random.random() < 0.04:
                paths.append(path := self._new_path())
                start, end, texts = 0, 0, self._file()
            else:
                start, end, texts = self._change(tree, path := self.random.choice(paths), is_person=agent is None)
            if agent:
                agent.replace(tree, path, start, end, texts, whole=self.random.random() < 0.15)
            else:
                tree.save(path, rewritten(tree.files.get(path, []), start, end, texts, None))

    def _change(self, tree: Worktree, path: str, *, is_person: bool) -> tuple[int, int, list[str]]:
        """Choose lines of a file, and what takes their place."""
        texts, choice = [line.text for line in tree.files[path]], self.random.choice
        heads = [index for index, text in enumerate(texts) if text.startswith("// ")]
        calls = [index for index, text in enumerate(texts) if " := " in text]
        kind = choice(("function", "function", "statements", "statements", "line", "line", "rewrite", "remove", "copy"))
        if kind == "function" or not calls or len(heads) < 3:
            return (at := choice([*heads, len(texts)])), at, self._function()
        if kind == "statements":
            return (at := choice(calls) + 1), at, self._statements(self.random.randint(1, 3))
        if kind == "line":
            return (at := choice(calls)), at + 1, [self._call()]
        if kind == "copy" and is_person:  # From anywhere, whoever wrote it.
            source = choice(
                [line.text for line in tree.files[choice(sorted(tree.files))] if " := " in line.text] or [""]
            )
            return (at := choice(calls) + 1), at, [source]
        index = self.random.randrange(len(heads) - 1)
        if kind == "remove":
            return heads[index], heads[index + 1], []
        return heads[index] + 2, heads[index + 1] - 3, self._statements(self.random.randint(2, 7))  # A new body.

    def _new_path(self) -> str:
        return f"{self.random.choice(NOUNS)}{next(self._numbers)}.go"

    def _file(self) -> list[str]:
        functions = (text for _ in range(self.random.randint(3, 7)) for text in self._function())
        return ["package shop", "", "import (", '\t"log"', '\t"sync"', ")", "", *functions]

    def _function(self) -> list[str]:
        verb, noun = self.random.choice(VERBS), self.random.choice(NOUNS)
        name = f"{verb}{noun.title()}{next(self._numbers)}"
        head = [f"// {name} will {verb} the {noun}.", f"func {name}({noun} *Record) (*Record, error) {{"]
        return [*head, *self._statements(self.random.randint(2, 7)), f"\treturn {noun}, nil", "}", ""]

    def _statements(self, amount: int) -> list[str]:
        def statement() -> list[str]:
            return (
                [self._call()] if self.random.random() < 0.5 else [x and f"\t{x}" for x in self.random.choice(IDIOMS)]
            )

        return [text for _ in range(amount) for text in statement()]

    def _call(self) -> str:
        choice = self.random.choice
        return f"\t{choice(NOUNS)}, err := {choice(VERBS)}({choice(NOUNS)}, {self.random.randrange(20)})"
