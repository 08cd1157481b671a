"""Missions: pieces of work, each a chain of letters that only the owner can end in a landing."""
