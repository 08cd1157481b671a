"""Cutting text between sentences, and nowhere else."""

import re

ENDS = ".!?。"
_BETWEEN = re.compile(rf"(?<=[{ENDS}])(?<!e\.g\.)(?<!i\.e\.)\s+")


def sentences_of(text: str) -> list[str]:
    return _BETWEEN.split(text.strip())
