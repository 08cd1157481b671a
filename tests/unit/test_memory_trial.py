import pytest

from remit.domain.memory.holdout import Share, compare, is_held_out


def test_the_intervals_are_those_of_newcombes_worked_example():
    """His 1998 example of the hybrid score method: 56 of 70 against 48 of 80."""
    comparison = compare(Share(56, 70), Share(48, 80))
    assert (comparison.difference, comparison.low, comparison.high) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)


def test_a_holdout_takes_its_share_of_missions_and_a_larger_one_keeps_them():
    missions = [f"msn_{number:012x}" for number in range(5_000)]
    held = {share: {name for name in missions if is_held_out(name, share)} for share in (0, 0.2, 0.5, 1)}
    assert (len(held[0]), len(held[1])) == (0, len(missions))
    assert len(held[0.2]) / len(missions) == pytest.approx(0.2, abs=0.02)
    assert held[0.2] < held[0.5]
