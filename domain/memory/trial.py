"""Measuring whether lessons help, by leaving them out of some missions."""

from hashlib import sha256


def is_held_out(mission_id: str, share: float) -> bool:
    """By id alone, so that nobody chooses, and every attempt at one mission is treated alike."""
    return int.from_bytes(sha256(mission_id.encode()).digest()[:4]) < share * 2**32
