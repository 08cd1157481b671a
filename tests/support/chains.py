"""Small logs for the tests of the store."""

import json
from hashlib import sha256

from remit.domain.presences.events import Beat, Presence


def beat(log, agent, **declared):
    presence = Presence(f"prs_{agent}", "brn_1", agent, "hst_1", "/shop", None, log.now, log.now, **declared)
    log.append(Beat(presence, at=log.now))


def beats(app, *agents):
    for agent in agents:
        with app.log.transaction() as log:
            beat(log, agent)


def lines_of(export):
    return [json.loads(line) for line in export.split("\n") if line]


def text_of(lines):
    return "".join(json.dumps(line) + "\n" for line in lines)


def rechained(lines):
    """The lines with every position and hash made anew, as anybody who rewrites a log can."""
    previous, linked = "0" * 64, []
    for position, line in enumerate(lines, 1):
        digest = line.get("digest") or sha256(line["payload"].encode()).hexdigest()
        fields = (previous, position, line["stream"], line["version"], line["topic"], digest)
        previous = sha256("\n".join(map(str, fields)).encode()).hexdigest()
        linked.append(line | {"position": position, "hash": previous})
    return linked


def overwrite(database, lines):
    """Put these events in place of the stored ones, behind Remit's back."""
    database.sql("DELETE FROM remit_events")
    columns = "rowid, originator_id, originator_version, topic, state, hash, digest"
    for line in lines:
        fields = (line["position"], line["stream"], line["version"], line["topic"], line["payload"].encode())
        statement = f"INSERT INTO remit_events ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?)"
        database.sql(statement, *fields, line["hash"], line.get("digest"))


def a_days_work(remit):
    """A brain, a graded delegation, a claim, a mission and a presence."""
    packet = remit("delegate", "Round the discount in prices.py")
    finding = "Prices are floats, so a discount needs rounding."
    remit("debrief", packet["delegation_id"], "--outcome=success", "--touched=shop/prices.py", "--finding", finding)
    mission = remit("mission", "open", "Round discounts ✓", "--block", "shop")
    remit("--agent=coder", "presence", "beat", "--theme", "rounding")
    return mission["mission_id"]
