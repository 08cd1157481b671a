"""The steps of a tick. Each is safe beside another tick's, and appends nothing when there is nothing to do."""
