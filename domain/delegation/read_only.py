"""Whether an agent was told only to read. In doubt it was not, since work that should have changed files must show."""

import re

READ_ONLY_KINDS = ("explore", "plan", "claude-code-guide", "statusline-setup")
"""The built-in kinds of sub-agent that have no tool to edit a repository with."""

_CHANGING = r"(?:modify|chang|edit|writ|touch|alter|creat|delet)(?:e|ing)?"
_NOT = r"(?:do not|don['’]?t|never|must not|should not|without)"
_CLAUSE_ENDS = r"(?= *(?:$|[.,;:!\n)*—–]|- |(?:just|only|yet|at all|and|please)\b))"
_NO_CHANGES = (
    rf"\b(?:{_NOT} {_CHANGING}(?:(?:,|,? or) {_CHANGING}){{0,4}} (?:anything|(?:any |the )?(?:source )?(?:files?|code))"
    rf"|(?:{_NOT} mak(?:e|ing) (?:any )?|(?:make )?no )(?:code |file )?(?:changes|edits|modifications)){_CLAUSE_ENDS}"
)
_ONLY_READING = (
    r"(?:^|[.:;!\n(\[*] ?|\b(?:this|task|job) is (?:an? )?)"
    rf"(?:read|research|analysis|investigation|review)[- ]only(?: (?:task|job|review|investigation))?"
    rf"(?:\]|{_CLAUSE_ENDS})"
)
_READING = (
    r"\W{0,8}(?:please |just |only |(?:can|could) you |your (?:task|job) is to )*"
    r"(?:read|find|search|locate|look (?:at|for|into|through|up)|explore|investigate|research|explain|describe|list"
    r"|summari[sz]e|review|audit|analy[sz]e|inspect|examine|identify|trace|compare|count|report|tell me|show me"
    r"|check (?:whether|if|how|which|what)|what|where|which|why|how (?:does|do|is|are|many)"
    r"|who|is there|are there)(?![\w-])"
)
_WRITING = (
    r"(?:^|[.,:;!?\n*-] ?|\b(?:and|then|also|please|so|or|should|must|(?:need|have|is|you|sure) to) )"
    r"(?:add|fix|implement|change|update|edit|modify|refactor|rename|remove|delete|replace|create|make|move|rewrite"
    r"|migrate|convert|patch|correct|repair|resolve|address|apply|commit|bump|upgrade|extract|clean|improve|document"
    r"|handle|drop|save|use|set|mend|optimi[sz]e|simplify|port|merge|revert|split|sort|format|install|generate"
    r"|write(?! (?:up |back |me )?(?:an? |your )?(?:\w+ )?(?:summary|report|answer|findings|plan)\b"
    r"(?! (?:to|in|into)\b)))\b"
)


def told_only_to_read(task: str, subagent: str | None) -> bool:
    """Whether its kind cannot edit, or the task asks for no change and either forbids one or asks to read."""
    if is_read_only_kind(subagent):
        return True
    words = re.sub(r"[^\S\n]+", " ", task.casefold()).strip()
    rest, prohibitions = re.subn(f"{_NO_CHANGES}|{_ONLY_READING}", ".", words)
    return bool(prohibitions or re.match(_READING, words)) and not re.search(_WRITING, rest)


def is_read_only_kind(name: str | None) -> bool:
    return (name or "").casefold() in READ_ONLY_KINDS
