"""RSpec and Minitest, with or without Rails and Bundler."""

from collections.abc import Sequence

from remit.domain.narrow_tests.project import Project, ShellStep, inside


def steps_for(project: Project, tests: Sequence[str]) -> list[ShellStep]:
    folder = project.nearest(tests[0], "Gemfile", "Rakefile", ".rspec") or ""
    bundler = ("bundle", "exec") if project.has(folder, "Gemfile") else ()
    paths = [path for path in inside(folder, tests) if set(path).isdisjoint(":[")]  # Those would name a line.
    specs = [path for path in paths if path.endswith("_spec.rb")]
    if paths and paths[0] in specs and "minitest" not in project.text(folder, "spec/spec_helper.rb"):
        return [ShellStep((*bundler, "rspec", *specs), folder)]
    paths = [path for path in paths if path.startswith("test/")]
    if paths and project.has(folder, "bin/rails"):
        return [ShellStep((*bundler, "rails", "test", *paths), folder)]
    return [ShellStep((*bundler, "ruby", "-Ilib", "-Itest", path), folder) for path in paths]
