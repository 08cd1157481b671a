"""The owner: the one human, and the proof that an act was theirs."""
