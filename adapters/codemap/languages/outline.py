"""What one source file declares and asks for."""

from remit.domain.ranking.tree import Definition
from remit.domain.values import Value

EVERYTHING = "*"
"""The name that a wildcard import takes."""


class Binding(Value, frozen=True, array_like=True):
    """A name that a file takes from a module."""

    module: str
    name: str
    alias: str = ""
    """What others can import it from this file as. Empty if they cannot."""


class Outline(Value, frozen=True, array_like=True):
    """What a file defines and imports. It depends only on content and language, so it is cached by blob id."""

    definitions: tuple[Definition, ...] = ()
    imports: tuple[str, ...] = ()
    """Modules, much as the source spells them."""
    bindings: tuple[Binding, ...] = ()
    package: str = ""
    """The package or namespaces that the file declares, separated by spaces."""
    mentions: str = ""
    """Names that may be defined elsewhere without an import, separated by spaces: one string decodes quickly."""
