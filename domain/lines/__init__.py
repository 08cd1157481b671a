"""Which agent wrote which line: what an edit leaves on the record, and how it is found again in a file."""
