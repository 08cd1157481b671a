"""Opening missions, writing their letters, and gating their work."""
