"""The sweep: what a tick plans, and what each of its steps records."""
