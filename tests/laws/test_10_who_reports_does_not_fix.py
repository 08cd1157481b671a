"""Law 10. Filing a report starts nothing. The sweep does, later, with another agent."""

from tests.support.fixer import arm_fixer
from tests.support.reports import add, line, owner, spool  # noqa: F401


def test_filing_starts_nothing_and_the_sweep_starts_another_agent(app, remit, owner, tmp_path):
    arm_fixer(remit, owner, tmp_path)
    scout, before = remit.as_agent("scout"), remit("log", "head")["position"]
    report_id = add(scout)
    scout("report", "import", "-", stdin=spool(line(kind="friction")))
    scout("report", "list")
    with app.log.read() as view:
        topics = {view.event(position).topic for position in range(before + 1, view.head.position + 1)}
    assert topics == {"presence.beat", "report.filed"}

    [charter] = remit("sweep", "--wait")["charters"]
    mission = remit("mission", "show", charter["mission_id"])
    assert (mission["report_id"], mission["phase"]) == (report_id, "merge_wait")
    assert {letter["author"] for letter in mission["letters"]} == {"sweep", "fixer"}
