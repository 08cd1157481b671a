"""Recording the lines that agents add."""
