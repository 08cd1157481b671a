"""Use cases for runs. Every run, a mission's or not, goes through the one loop here."""
