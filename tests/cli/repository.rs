//! Worktrees, branches and submodules.
