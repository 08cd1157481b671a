"""What whoever next works on a branch must hear once."""
