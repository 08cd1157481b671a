"""A worktree's gems."""

from remit.adapters.git.packages.site import Site

_LOCK = "Gemfile.lock"
_VENDORED = "vendor/bundle"

GEMS = "gems"
"""The folder beside a worktree into which Bundler installs."""


def prepare(site: Site) -> None:
    if "Gemfile" not in site.tracked:
        return
    site.copy_ignored([_LOCK])
    theirs, owners = site.readers("")
    if site.copy_installed(_VENDORED):
        site.variables["BUNDLE_PATH"] = str(site.worktree / _VENDORED)
    changed = any(theirs(name) != owners(name) for name in ("Gemfile", _LOCK) if name in site.tracked)
    if changed and ("BUNDLE_PATH" in site.variables or site.runs("bundle", "rake", "rails", "rspec")):
        # Otherwise Bundler installs among the owner's gems.
        site.variables.setdefault("BUNDLE_PATH", str(site.worktree.parent / GEMS))
        site.install("", "bundle install")
