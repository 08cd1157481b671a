"""Print the hooks that Codex finds, with the digests by which it trusts them, as its own `/hooks` asks for them."""

import json
import os
import subprocess

with subprocess.Popen(["codex", "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

    def ask(method, **params):
        print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
        return next(said for said in map(json.loads, server.stdout) if said.get("id") == method)["result"]

    ask("initialize", clientInfo={"name": "tests", "version": "1"})
    print(json.dumps([hook for each in ask("hooks/list", cwds=[os.getcwd()])["data"] for hook in each["hooks"]]))
