"""`dotnet test`, on the classes of one test project."""

import posixpath
import re
from collections.abc import Sequence

from remit.domain.narrow_tests.project import Project, ShellStep, argument
from remit.domain.paths import folders_above


def steps_for(project: Project, tests: Sequence[str]) -> list[ShellStep]:
    folders = ([f"{folder}/{name}".lstrip("/") for name in project.names(folder)] for folder in folders_above(tests[0]))
    files = next(filter(None, ([path for path in paths if path.endswith(".csproj")] for paths in folders)), [])
    # The newer testing platform has other filters.
    if len(files) != 1 or re.search(r"TestingPlatform|TUnit|MSTest\.Sdk", project.text("", files[0])):
        return []
    own = (path for path in tests if posixpath.dirname(files[0]) in folders_above(path))
    wanted = "|".join(f"FullyQualifiedName~{name}" for path in own if (name := _class_of(project, path)))
    return [ShellStep(("dotnet", "test", argument(files[0]), "--filter", wanted))] if wanted else []


def _class_of(project: Project, path: str) -> str | None:
    name = posixpath.basename(path).partition(".")[0]
    return name if name in re.findall(r"\bclass (\w+)", project.text("", path)) else None
