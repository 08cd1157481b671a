"""The log's own events, erasing a secret from it, and its export."""
