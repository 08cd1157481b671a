"""Maven and Gradle, on the classes of one module's ordinary tests."""

import posixpath
import re
from collections.abc import Sequence

from remit.domain.narrow_tests.project import Project, ShellStep, argument
from remit.domain.paths import folders_above

_TEST_FILE = r"(?:(?P<module>.*)/)?src/test/(?:java|kotlin)/(?:.*/)?(?P<name>\w+)\.(?:java|kt)"
_SETTINGS = ("settings.gradle", "settings.gradle.kts")
_BUILDS = ("build.gradle", "build.gradle.kts")


def steps_for(project: Project, tests: Sequence[str]) -> list[ShellStep]:
    found = [match for path in tests if (match := re.fullmatch(_TEST_FILE, path))]
    found = [each for each in found if f"abstract class {each['name']}" not in project.text("", each[0])]
    if not found:
        return []
    module = found[0]["module"] or ""
    classes = [each["name"] for each in found if (each["module"] or "") == module]
    if project.has(module, "pom.xml") and "gradle" not in (project.gate or ""):
        return _maven(project, module, classes)
    return _gradle(project, module, classes) if project.has(module, *_BUILDS) else []


def _maven(project: Project, module: str, classes: list[str]) -> list[ShellStep]:
    root = module
    for folder in folders_above(module) if module else ():
        if f"<module>{posixpath.relpath(f'/{root}', f'/{folder}')}</module>" in project.text(folder, "pom.xml"):
            root = folder
    program = ("./mvnw" if project.has(root, "mvnw") else "mvn", "--batch-mode", "test", f"-Dtest={','.join(classes)}")
    if root == module:
        return [ShellStep(program, root)]
    # The modules that it needs are built with it, and have none of these tests.
    member = argument(posixpath.relpath(f"/{module}", f"/{root}"))
    return [ShellStep((*program, "-pl", member, "-am", "-Dsurefire.failIfNoSpecifiedTests=false"), root)]


def _gradle(project: Project, module: str, classes: list[str]) -> list[ShellStep]:
    root = project.nearest(f"{module}/src".lstrip("/"), *_SETTINGS)
    root = module if root is None else root
    settings = "".join(project.text(root, name) for name in _SETTINGS)
    build = "".join(project.text(module, name) for name in _BUILDS)
    name = "" if root == module else posixpath.relpath(f"/{module}", f"/{root}").replace("/", ":")
    is_included = not name or re.search(rf"""['"]:?{re.escape(name)}['"]""", settings)
    is_renamed = name and re.search(r"projectDir|(?<!rootProject)\.name\s*=", settings)
    # There `test` only gathers other tasks, and takes no filter.
    if not is_included or is_renamed or re.search(r"com\.android|plugins\.android|multiplatform", build):
        return []
    program = "./gradlew" if project.has(root, "gradlew") else "gradle"
    filters = (word for each in classes for word in ("--tests", each))
    return [ShellStep((program, f":{name}:test" if name else ":test", *filters), root)]
