"""Asking the code map directly, with a cache of the test's own."""

from remit.adapters.codemap.codemap import CodeMap
from remit.adapters.git.changes import GitChanges
from remit.domain.checkouts import Checkout
from remit.domain.ranking.survey import Query

BOILERPLATE = """You are a senior engineer in a team of agents. Read the instructions carefully before you start.

Follow the conventions of the surrounding code, keep the diff minimal, and never introduce a new dependency.

Run the whole suite before you finish, and make sure that the linter passes. Do not commit or push anything.

When you are done, report what you changed and why. Be honest and concise, and mention anything that is unclear."""


class Surveyor:
    def __init__(self, cache):
        self.cache = cache
        self.codemap = CodeMap(cache)

    def state(self, repo):
        dirs = repo.git("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir").splitlines()
        checkout = Checkout(str(repo.root), *dirs, None)
        scratch = self.cache.parent / "scratch"
        scratch.mkdir(exist_ok=True)
        return checkout, GitChanges(scratch).snapshot(checkout)

    def __call__(self, repo, task, **query):
        return self.codemap.survey(*self.state(repo), Query(task, **query))

    def paths(self, repo, task, **query):
        return [anchor.path for anchor in self(repo, task, **query).anchors]

    def ingest(self, repo):
        return self.codemap.ingest(*self.state(repo))
