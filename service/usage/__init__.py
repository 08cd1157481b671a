"""Following sessions' transcripts, and recording what they show was spent."""
