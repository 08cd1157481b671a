"""The log and its projections in a database, through the eventsourcing library."""
