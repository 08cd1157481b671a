"""Use cases for trusting runners, and the facts on which arming depends."""
