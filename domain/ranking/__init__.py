"""Which files a task is likely to change."""
