"""Reading, checking and moving the log itself."""
