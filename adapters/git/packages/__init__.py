"""Each toolchain's part in preparing a worktree."""
