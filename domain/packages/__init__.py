"""Whether the packages that the owner has installed serve a worktree, and what installs its own if they do not."""
