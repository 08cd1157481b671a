"""Reports: complaints from the field, and the rules by which one becomes a charter."""
