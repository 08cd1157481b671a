"""Gathering the facts for a tick's plan, and carrying its steps out."""
