"""A made-up repository of any size, whose words are as unevenly spread as real code's."""

import random
import subprocess
from itertools import accumulate, islice, product
from pathlib import Path

FILES_PER_PACKAGE = 25
FUNCTIONS = 14
"""In each file. That makes about 6 KB, in 150 lines."""
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


class Project:
    def __init__(self, files: int, functions: int = FUNCTIONS) -> None:
        self._random = random.Random(files)
        self._functions = functions
        vocabulary = 2000 + 3 * files
        words = ("".join(parts) for length in (3, 4) for parts in product(_SYLLABLES, repeat=length))
        self._words = self._random.sample(list(islice(words, max(vocabulary, len(_SYLLABLES) ** 3))), vocabulary)
        self._zipf = list(accumulate(1 / rank for rank in range(1, len(self._words) + 1)))
        packages = [f"{self.words(1)}_{number}" for number in range(-(-files // FILES_PER_PACKAGE))]
        self._modules = [f"app.{packages[n // FILES_PER_PACKAGE]}.{self.words(2, '_')}_{n}" for n in range(files)]

    def words(self, count: int, between: str = " ") -> str:
        return between.join(self._random.choices(self._words, cum_weights=self._zipf, k=count))

    def write(self, root: Path, commits: int) -> None:
        """Each commit after the first edits a few files."""
        texts = {f"{module.replace('.', '/')}.py": self._source() for module in self._modules}
        paths = list(texts)
        subprocess.run(["git", "init", "-q", "-b", "trunk", root], check=True)
        with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=root, stdin=subprocess.PIPE, text=True) as git:
            for number in range(commits):
                git.stdin.write(f"commit refs/heads/trunk\ncommitter A <a@example.invalid> {10**9 + number} +0000\n")
                git.stdin.write(_data(self.words(12)))
                for path in self._random.sample(paths, self._random.randint(1, 4)) if number else paths:
                    git.stdin.write(f"M 100644 inline {path}\n{_data(f'{texts[path]}# {self.words(4)}')}")
        subprocess.run(["git", "reset", "-q", "--hard"], cwd=root, check=True)

    def _source(self) -> str:
        lines = [f"import {module}" for module in self._random.sample(self._modules, 5)]
        for _ in range(self._functions):
            lines += ["", "", f"def {self.words(2, '_')}({self.words(1)}):", f'    """{self.words(9)}."""']
            lines += [f"    {self.words(2, '_')} = {self.words(2, '.')}({self.words(2, ', ')})" for _ in range(6)]
        return "\n".join((*lines, ""))


def _data(text: str) -> str:
    return f"data {len(text)}\n{text}\n"
