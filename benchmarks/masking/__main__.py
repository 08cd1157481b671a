"""Measures masking on made-up secrets, and on the commit messages and source files of the repositories given."""

import argparse
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.masking import shapes
from remit.domain.secrets import holds_secret, mask

MIN_CAUGHT, MAX_CHANGED = 0.95, 0.001
SAMPLES = 200


def caught(name: str, kinds: Sequence[str], show: bool) -> bool:
    total = 0
    for shape in kinds:
        missed = [text for text, secret in shapes.samples(shape, SAMPLES) if not shapes.is_caught(secret, mask(text))]
        total += SAMPLES - len(missed)
        if show and missed:
            print(f"  {len(missed)} missed, such as {missed[0].splitlines()[1]!r}")
    share = total / (SAMPLES * len(kinds))
    print(f"{name}: {share:.1%} caught, of {SAMPLES} secrets in each of {len(kinds)} shapes")
    return share >= MIN_CAUGHT


def changed(texts: Sequence[str], show: bool) -> list[str]:
    pairs = [(text, masked) for text in texts if (masked := mask(text)) != text]
    for text, masked in pairs if show else ():
        kept = set(masked.splitlines())
        print(*[f"  {line.strip()[:160]!r}" for line in text.splitlines() if line not in kept][:3], sep="\n")
    return [text for text, _ in pairs]


def messages(repository: Path) -> list[str]:
    return _git(repository, "log", "-z", "--format=%B").split("\0")[:-1]


def sources(repository: Path) -> Iterator[str]:
    """Read each text file of `HEAD`, as one run of `git grep`, which needs no work tree."""
    files: dict[str, list[str]] = {}
    for line in _git(repository, "grep", "-I", "-z", "", "HEAD").split("\n"):
        path, _, text = line.partition("\0")
        files.setdefault(path, []).append(text)
    return map("\n".join, files.values())


def _git(repository: Path, *arguments: str) -> str:
    return subprocess.run(["git", "-C", repository, *arguments], capture_output=True).stdout.decode(errors="replace")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.masking", description=__doc__)
    parser.add_argument("repositories", nargs="*", type=Path)
    parser.add_argument("--show", action="store_true", help="print what was missed, and the lines that were changed")
    parser.add_argument("--source", action="store_true", help="try the files of HEAD too")
    options = parser.parse_args()
    holds = caught("tuned", shapes.TUNED, options.show) & caught("held out", shapes.HELD_OUT, options.show)
    if texts := [message for repository in options.repositories for message in messages(repository)]:
        count = len(changed(texts, options.show))
        print(f"commit messages: {count} of {len(texts):,} changed")
        holds &= count <= MAX_CHANGED * len(texts)
    if options.source:
        texts = [text for repository in options.repositories for text in sources(repository)]
        found = changed(texts, options.show)
        print(f"source files: {len(found)} of {len(texts):,} changed, {sum(map(holds_secret, found))} beyond doubt")
    return int(not holds)


if __name__ == "__main__":
    sys.exit(main())
