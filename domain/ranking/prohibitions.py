"""Reading "do not touch X" out of a task.

Only the object of the verb is forbidden. "Do not change the headers in app.py" asks for a change to app.py.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import zip_longest

from remit.domain.paths import is_glob
from remit.domain.ranking.kinds import FileKind, kind_of, split
from remit.domain.ranking.mentions import TOKEN, files_named, namesakes, tidy
from remit.domain.ranking.tree import Tree
from remit.domain.ranking.vocabulary import listed

MAX_CLAUSE = 600
NEGATION = r"\b(?:not|never|no|without|skip|avoid|leave|omit|stop|unnecessary|needless|generated|frozen)\b|n['’]t\b"

# These are compiled only for a task that has one of the hints: most have none, and start-up time counts.
_HINTS = listed("touch modif edit chang alter rewrit delet renam leave keep stay off scope forbid only frozen")
_NOT = (
    r"(?:do\s+not|don['’]?t|never|(?:must|should|shall|may|can)(?:\s?not|n['’]t)|not\s+(?:allowed\s+)?to"
    r"|without|avoid|no)"
)
_VERB = r"(?:(?:touch|edit|modify|chang|alter|rewrit|delet|renam)(?:e|ing)?|(?<!ever )(?:changes|edits|modifications))"
_STATE = r"(?:off[- ]limits|out[- ]of[- ]scope|forbidden|read[- ]only)"
_BEFORE_OBJECT = (
    rf"\b(?:{_NOT}[*_]*\s+(?:ever\s+|make\s+(?:any\s+)?)?(?:\w+(?:,|\s+or|,\s+or)\s+){{0,3}}{_VERB}"
    rf"(?:(?:,|\s+or|,\s+or)\s+{_VERB})*|(?:stay|keep)\s+(?:out\s+of|away\s+from)|hands\s+off"
    rf"|{_STATE}(?:\s+(?:files|paths))?(?=[*_]*[ \t]*(?::|\n)))\b"
)
_KEPT = r"(?:alone|untouched|unchanged|unmodified|as[- ]is|as\s+(?:it\s+is|they\s+are))"
_AFTER_OBJECT = (
    rf"\b(?:(?:is|are)\s+(?:strictly\s+)?(?:off[- ]limits|out[- ]of[- ]scope|frozen)"
    rf"|(?:(?:must|should)\s+)?(?:stays?|remains?)\s+{_KEPT}"
    rf"|(?:must|should|may|is|are)\s*(?:not|never|n['’]t)\s+(?:to\s+)?be\s+(?:touched|edited|modified|changed))\b"
    rf"|\b(?:leave|keep)\s(?P<object>[^;\n]{{1,200}}?)\s{_KEPT}\b"
)
_END_OF_LEAD_IN = r"\n|:\s|\b(?:but|that|while|because|since)\b|, and\b|,(?![^,]*\b(?:and|or)\b|.*,)"
_END_OF_CLAUSE = r"[.!?](?:\s|$)|;|\n\s*\n|\n(?=\s*(?:[-*+#]|\d+[.)]|[A-Z][a-z]+\s))|\s[-–—]+\s|—"
_BULLET = r"\s*(?:[-*+•]|\d+[.)])\s+(.*)|\s*(\S+)\s*$"

_FILLERS = listed(
    "the a any anything all these those this following file files folder folders directory directories dir module "
    "modules package code existing in under inside within of to or and nor either also s"
)
_CONTAINERS = frozenset(("folder", "directory", "dir", "package"))
_TURNS = listed(
    "but except instead only just unless because since when while if so then as other rather outside beyond besides"
)


def prohibitions(tree: Tree, task: str) -> tuple[tuple[str, ...], str]:
    """The path patterns that the task rules out, and the task without the words that do so."""
    lowered = task.lower()
    if not any(hint in lowered for hint in _HINTS):
        return (), task
    places = _Places(tree)
    forbidden: set[str] = set()
    kept = list(task)
    for start, end, objects in (*_objects_after(task), *_objects_before(task)):
        for clause, is_strict in objects:
            found, used = places.objects_in(clause, is_strict)
            forbidden.update(found)
            if found:
                stop = end - len(clause) + used if len(objects) == 1 and task.endswith(clause, 0, end) else end
                kept[start:stop] = " " * (stop - start)
    return tuple(sorted(forbidden)), "".join(kept)


def is_declined(text: str, names: str) -> bool:
    """Whether a text in lower case speaks against what a pattern `names`, as "no changelog entry" does."""
    clauses = (clause for clause in re.split(r"[.!?](?:\s|$)|[;\n]", text) if re.search(names, clause))
    return any(re.search(NEGATION, re.sub(r"(?:not|n['’]t|never) forget", "", clause)) for clause in clauses)


_Found = tuple[int, int, list[tuple[str, bool]]]


def _objects_after(task: str) -> Iterator[_Found]:
    """Each "do not touch", with the rest of its clause or the list that it heads."""
    matches = list(re.finditer(_BEFORE_OBJECT, task, re.IGNORECASE))
    listed_until = 0
    for match, following in zip_longest(matches, matches[1:]):
        rest = task[match.end() : match.end() + 4 * MAX_CLAUSE]
        line = rest.partition("\n")[0]
        is_strict = not re.search("touch|edit|stay|keep|off|scope", match[0], re.IGNORECASE)
        if match.start() >= listed_until and line.rstrip("*_ \r")[-1:] in (":", ""):
            items, length = _list_items(rest[len(line) :])
            if items:
                listed_until = match.end() + len(line) + length
                yield match.start(), listed_until, [(item, False) for item in (line, *items)]
                continue
        reach = min(MAX_CLAUSE, following.start() - match.end()) if following else MAX_CLAUSE
        clause = re.split(_END_OF_CLAUSE, rest[:reach], maxsplit=1)[0]
        yield match.start(), match.end() + len(clause), [(clause, is_strict)]


def _objects_before(task: str) -> Iterator[_Found]:
    """Each "X is off limits" and "leave X alone"."""
    previous = 0
    for match in re.finditer(_AFTER_OBJECT, task, re.IGNORECASE):
        if match["object"]:
            yield match.start(), match.end(), [(match["object"], True)]
        else:
            before = task[max(previous, match.start() - MAX_CLAUSE) : match.start()]
            subject = re.split(f"{_END_OF_CLAUSE}|{_END_OF_LEAD_IN}", before)[-1]
            yield match.start() - len(subject), match.end(), [(subject, True)]
        previous = match.end()


def _list_items(text: str) -> tuple[list[str], int]:
    items: list[str] = []
    length = 0
    for line in text.splitlines(keepends=True):
        if item := re.match(_BULLET, line):
            items.append(re.split(_END_OF_CLAUSE, item[1] or item[2] or "", maxsplit=1)[0])
        elif line.strip() or items:
            break
        length += len(line)
    return items, length


class _Places:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def objects_in(self, clause: str, is_strict: bool) -> tuple[list[str], int]:
        """The places that a clause lists before it turns to something else, and how far it had got by then."""
        found: list[str] = []
        tokens = list(TOKEN.finditer(clause))
        words = [tidy(token[0]) for token in tokens]
        described = False  # Whether the object so far is a thing, such as "the headers", and not a place.
        for index, token in enumerate(tokens):
            word, following = words[index], "".join(words[index + 1 : index + 2]).lower()
            before = clause[: token.start()].rstrip("`'\" ")
            if word.lower() in _TURNS or (described and word in (("of", "in", "from") if is_strict else ("of",))):
                return found, token.start()
            if word.lower() in _FILLERS or not word.strip("*-"):
                described = described and word not in ("file", "files", "module", "code", *_CONTAINERS)
                continue
            if clause.startswith(("'s", "’s"), token.end()):
                return found, token.start()
            stands_alone = not described and following in ("", "or", "and", "nor", *_TURNS)
            stands_alone |= not described and clause.startswith((",", "`", "/"), token.end())
            if places := self._named(word, is_bare_allowed=stands_alone or following in _CONTAINERS):
                found += places
            elif before.endswith((",", " and")) and before.count("(") == before.count(")"):
                return found, token.start()
            else:
                described = before.count("(") == before.count(")")
        return found, len(clause)

    def _named(self, word: str, is_bare_allowed: bool) -> Iterable[str]:
        paths = self._tree.paths
        if is_glob(word):
            return [word] if "/" in word or "." in word else []
        if files := files_named(self._tree, word):
            return [paths[file] for file in files]
        if "/" not in word and not is_bare_allowed:
            return []
        name = word.strip("/")
        if name in self._folders:
            return [f"{name}/"]
        nested = [f"{folder}/" for folder in self._folders if folder.endswith(f"/{name}")]
        if nested := [folder for folder in nested if kind_of(folder) != FileKind.FOREIGN]:
            return nested
        if word.isupper():  # README, LICENSE
            return [paths[file] for file in namesakes(self._tree, word) if split(paths[file])[1] == word]
        return []

    @cached_property
    def _folders(self) -> set[str]:
        folders: set[str] = set()
        for path in self._tree.paths:
            while (path := path.rpartition("/")[0]) and path not in folders:
                folders.add(path)
        return folders
