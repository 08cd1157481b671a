"""JSON with comments, edited in place. A parser that gives only values would reformat the user's whole file."""

import json
import re
from collections.abc import Mapping
from typing import Any

from remit.adapters.install.document import Pointer, Unreadable, nested
from remit.adapters.jsonc import Node, parse

_INDENT = re.compile(r"[ \t]*")


class JsonText:
    def __init__(self, text: str) -> None:
        self._load(text if text.strip() else "{}\n")
        if not isinstance(self._root.value, dict):
            raise Unreadable("it holds no JSON object")

    @property
    def value(self) -> dict[str, Any]:
        found: dict[str, Any] = self._root.value
        return found

    def add(self, pointer: Pointer, value: object) -> None:
        *above, holder = self._along(pointer[:-1])
        self._insert(holder, pointer[len(above)], nested(pointer[len(above) + 1 :], value))

    def remove(self, pointer: Pointer, kept: Mapping[str, str]) -> None:
        self._cut(self._along(pointer)[-1])
        holder = self._along(pointer[:-1])[-1]
        inside, before = self._inside(holder), kept.get(_name(pointer[:-1]))
        if before is not None and before.strip() == inside.strip():
            self._splice((holder.start + 1, holder.end - 1, before))
        elif len(pointer) > 1 and not inside.strip():
            self.remove(pointer[:-1], kept)

    def empties(self, pointer: Pointer) -> dict[str, str]:
        *above, last = self._along(pointer)
        return {_name(pointer[: len(above)]): self._inside(last)} if last.value in ({}, []) else {}

    def _insert(self, holder: Node, name: str | int, value: object) -> None:
        """Insert a value, on a line of its own and with a last comma if its neighbours have those."""
        label = f"{json.dumps(name)}: " if isinstance(name, str) else ""
        inside, last = self._inside(holder), max(holder.children.values(), key=lambda child: child.end, default=None)
        place = holder.start + 1 + len(inside.rstrip())
        if "\n" in self._gap(last or holder) or (last is None and (holder is self._root or "\n" in inside)):
            outer, unit = self._indent(holder.start), self._unit()
            indent = self._indent(last.lead) if last else outer + unit
            item = f"\n{label}{json.dumps(value, ensure_ascii=False, indent=unit)}".replace("\n", f"\n{indent}")
            item += "" if "\n" in inside else f"\n{outer}"
        else:
            item = f"{' ' if last else ''}{label}{json.dumps(value, ensure_ascii=False)}"
            if last:
                place = last.end if last.comma is None else last.comma + 1
        if last and last.comma is None:
            self._splice((last.end, last.end, ","), (place, place, item))
        else:
            self._splice((place, place, f"{item}," if last else item))

    def _cut(self, node: Node) -> None:
        gap = self._gap(node)
        rest_of_line = self.text[node.end :].partition("\n")[0]
        would_join_a_comment = "//" in gap.rstrip().rpartition("\n")[2] and rest_of_line.strip() not in ("", ",")
        start = node.lead if would_join_a_comment else node.lead - (len(gap) - len(gap.rstrip()))
        comma = node.comma
        if comma is None and self.text[node.opener] == ",":
            comma = node.opener
        self._splice(*sorted([(start, node.end, ""), *([] if comma is None else [(comma, comma + 1, "")])]))

    def _gap(self, node: Node) -> str:
        return self.text[node.opener + 1 : node.lead]

    def _along(self, pointer: Pointer) -> list[Node]:
        """List the nodes on the way to `pointer`, from the root, as far as there are any."""
        nodes = [self._root]
        for step in pointer:
            if step not in nodes[-1].children:
                break
            nodes.append(nodes[-1].children[step])
        return nodes

    def _inside(self, node: Node) -> str:
        return self.text[node.start + 1 : node.end - 1]

    def _indent(self, position: int) -> str:
        found = _INDENT.match(self.text, self.text.rfind("\n", 0, position) + 1)
        return found[0] if found else ""

    def _unit(self) -> str:
        first = next(iter(self._root.children.values()), None)
        return (first and self._indent(first.lead)) or "  "

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        """Apply edits, which are given in the order of the text, and parse it again."""
        text = self.text
        for start, end, new in reversed(edits):
            text = text[:start] + new + text[end:]
        self._load(text)

    def _load(self, text: str) -> None:
        self.text = text
        try:
            self._root = parse(text)
        except ValueError as error:
            raise Unreadable(f"it is not JSON ({error})") from None


def _name(pointer: Pointer) -> str:
    return "/".join(map(str, pointer))
