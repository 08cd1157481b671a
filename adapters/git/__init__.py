"""Everything that Remit asks of the `git` program.

A module that implements a port is marked with a star: start there. The others are its parts.

Shared by all
    program (runs git), places*, repositories*, worktree_list, submodules, stashes, unfinished, upstreams, commits,
    file_versions, file_diffs, tree_changes, private_index, sandbox_files, folders, scratch_files, environments, hooks,
    message_search
What an agent changed in its own worktree
    changes*, snapshots, baselines, kept_baselines, content_ids, differences, attribution, nested_changes, reflogs,
    fences, guarded, other_worktrees, set_aside
Who wrote a line
    blames*, line_capture*, runner_lines
Where a mission's branch stands
    branches*, branch_history, dirty_worktrees, dropped_commits, merged_work, merged_commits, reverts
Worktrees that Remit makes, and gates
    gates*, worktrees, preparation, packages/, pythons, included, ignored_files, spares, edits
A runner's worktree
    workspaces*, workspace, uncommitted, submodule_work, unreviewed_files, runner_watch, traced_commands, stacking*,
    half_merges
Showing and landing a candidate
    previews*, merges, worktree_diffs, landings*, targets, checkout_updates, submodule_pointers, lfs_objects,
    edit_commits
Pushing and tidying
    remotes*, pre_push, ssh_aliases, tidying*, worktree_contents
"""
