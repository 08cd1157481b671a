"""The owner's review of a candidate: the lines of its diff, comments on them, and sending it back."""
