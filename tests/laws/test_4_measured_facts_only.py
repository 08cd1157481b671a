"""Law 4: a figure with no measurement is null, shown as unknown, never 0 or a guess."""


def test_measured_facts_only(remit):
    calibration = remit("calibration")
    ratios = ("scope_precision", "miss_rate", "dependents_honesty", "anchor_precision")
    assert [calibration[name] for name in ratios] == [None] * 4
    assert "miss rate unknown" in remit.text("cockpit", "trust")
    assert remit("portfolio")["brains"][0]["freshness"] is None

    mission = remit("mission", "open", "Round the discount")["mission_id"]
    assert remit("mission", "show", mission)["letters"][0]["tokens_total"] is None
