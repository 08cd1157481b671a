"""A bare repository as `origin`, and a mock of GitHub's API for the real `gh`."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.programs import require
from tests.support.repository import Repository

HOST = "github.localhost"
"""gh speaks plain HTTP to this name alone."""


class Remote(Repository):
    @classmethod
    def of(cls, repo, name="origin"):
        root = repo.root.parent / f"{name}.git"
        repo.git("clone", "-q", "--bare", repo.root, root)
        repo.git("remote", "add", name, root)
        repo.git("fetch", "-q", name)
        return cls(root)

    def serve_as(self, repo, url, name="origin"):
        """Give the remote a forge's URL, which still leads to the folder."""
        repo.git("remote", "set-url", name, url)
        repo.git("config", f"url.{self.root}.insteadOf", url)

    def commit_on(self, branch, message, tree_of=None):
        """Add a commit, as a colleague or the forge's own button does."""
        commit = self.git("commit-tree", "-p", branch, "-m", message, f"{tree_of or branch}^{{tree}}")
        self.git("update-ref", f"refs/heads/{branch}", commit)
        return commit

    @property
    def refs(self):
        listed = self.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)")
        return dict(line.split() for line in listed.splitlines())


@pytest.fixture
def origin(repo):
    remote = Remote.of(repo)
    repo.git("branch", "-u", "origin/trunk")
    return remote


@pytest.fixture
def forge(repo, origin, monkeypatch):
    """The mock is gh's proxy for every address, so nothing can reach another."""
    require("gh")
    origin.serve_as(repo, f"git@{HOST}:acme/shop.git")
    with Forge(("127.0.0.1", 0), _Api) as server:
        server.requests, server.comments = [], []
        for name in ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}")
        for name, value in {"NO_PROXY": "", "no_proxy": "", "GH_HOST": HOST, "GH_TOKEN": "made-up"}.items():
            monkeypatch.setenv(name, value)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


class Forge(HTTPServer):
    complaint = None

    def answer(self, query, given):
        if "createPullRequest" in query:
            if self.complaint:
                return {"errors": [{"message": self.complaint}]}
            self.requests.append(given["input"])
            return {"data": {"createPullRequest": {"pullRequest": self._request(len(self.requests))}}}
        if "addComment" in query:
            self.comments.append(given["input"]["body"])
            return {"data": {"addComment": {"commentEdge": {"node": {"url": "https://forge.example/comment"}}}}}
        if "pullRequests(" in query:
            nodes = [self._request(number + 1) for number in range(len(self.requests))]
            return {"data": {"repository": {"pullRequests": {"nodes": nodes}, "defaultBranchRef": {"name": "trunk"}}}}
        if "pullRequest(" in query:
            return {"data": {"repository": {"pullRequest": self._request(given["pr_number"])}}}
        named = re.search(r'owner: "(\w+)"', query)
        owner = given.get("owner") or named[1]
        facts = {"id": f"{owner}/shop", "name": "shop", "owner": {"login": owner}, "viewerPermission": "WRITE"}
        facts["defaultBranchRef"] = {"name": "trunk"}
        return {"data": {"repo_000" if named else "repository": facts}}

    def _request(self, number):
        made = self.requests[number - 1]
        fork, _, branch = made["headRefName"].rpartition(":")
        return {
            "id": f"PR_{number}",
            "number": number,
            "url": f"https://{HOST}/acme/shop/pull/{number}",
            "state": "OPEN",
            "baseRefName": made["baseRefName"],
            "headRefName": branch,
            "isCrossRepository": bool(fork),
            "headRepositoryOwner": {"login": fork or "acme"},
        }


class _Api(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps(self.server.answer(asked["query"], asked.get("variables") or {})).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
