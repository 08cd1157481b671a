"""Filing reports, finding their brains, and reading their fates."""
