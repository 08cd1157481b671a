"""Writing, finding, proving and sharing claims."""
