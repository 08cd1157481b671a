"""How Remit says no: a code from one closed list, the evidence, and a next move."""

from enum import StrEnum


class Code(StrEnum):
    """Every reason for which Remit refuses or abstains."""

    # Input
    INVALID_INPUT = "invalid_input"
    TOO_LARGE = "too_large"
    AMBIGUOUS_ID = "ambiguous_id"
    HOLDS_SECRET = "holds_secret"
    ABSOLUTE_PATH = "absolute_path"
    # The log and its store
    CHAIN_BROKEN = "chain_broken"
    NEWER_FORMAT = "newer_format"
    UNKNOWN_TOPIC = "unknown_topic"
    LOG_NOT_EMPTY = "log_not_empty"
    LOG_DAMAGED = "log_damaged"
    PROJECTION_DRIFT = "projection_drift"
    PROJECTION_DAMAGED = "projection_damaged"
    PROJECTION_BEHIND = "projection_behind"
    STORE_BUSY = "store_busy"
    STORE_UNAVAILABLE = "store_unavailable"
    SYSTEM_ERROR = "system_error"
    GIT_FAILED = "git_failed"
    # Brains and who may act
    UNKNOWN_BRAIN = "unknown_brain"
    BRAIN_MISMATCH = "brain_mismatch"
    ISOLATED_BRAIN = "isolated_brain"
    OTHER_HOST = "other_host"
    OWNER_ONLY = "owner_only"
    HUMAN_GESTURE_REQUIRED = "human_gesture_required"
    PASSKEY_REQUIRED = "passkey_required"
    # Delegation
    NEEDS_INGEST = "needs_ingest"
    SEEDS_UNRESOLVABLE = "seeds_unresolvable"
    UNSCOPABLE = "unscopable"
    UNKNOWN_DELEGATION = "unknown_delegation"
    ALREADY_DEBRIEFED = "already_debriefed"
    REPORT_MISMATCH = "report_mismatch"
    NOT_ENOUGH_HISTORY = "not_enough_history"
    # Missions and gates
    UNKNOWN_MISSION = "unknown_mission"
    UNKNOWN_PLAN = "unknown_plan"
    UNKNOWN_BLOCK = "unknown_block"
    STALE_HEAD = "stale_head"
    INVALID_PHASE = "invalid_phase"
    INVALID_TRANSITION = "invalid_transition"
    BRANCH_TAKEN = "branch_taken"
    WORKTREE_DIRTY = "worktree_dirty"
    GATE_FAILED = "gate_failed"
    GATE_UNRUNNABLE = "gate_unrunnable"
    GATE_INTERRUPTED = "gate_interrupted"
    GATE_BLIND = "gate_blind"
    BASE_RED = "base_red"
    # Landing
    STALE_SCOPE = "stale_scope"
    INCOMPLETE_EVIDENCE = "incomplete_evidence"
    MERGE_CONFLICT = "merge_conflict"
    TARGET_DIRTY = "target_dirty"
    TARGET_BUSY = "target_busy"
    TARGET_DIVERGED = "target_diverged"
    CHECKOUT_FAILED = "checkout_failed"
    CONTENT_MISSING = "content_missing"
    UNKNOWN_TARGET = "unknown_target"
    PREDECESSOR_PENDING = "predecessor_pending"
    # Remotes
    NO_REMOTE = "no_remote"
    REMOTE_FAILED = "remote_failed"
    PUSH_REJECTED = "push_rejected"
    FORGE_FAILED = "forge_failed"
    # Reports and charters
    UNKNOWN_REPORT = "unknown_report"
    INELIGIBLE_CLASS = "ineligible_class"
    FOREIGN_BRAIN = "foreign_brain"
    TOO_OLD = "too_old"
    DUPLICATE_REPORT = "duplicate_report"
    HUMAN_ONLY = "human_only"
    NO_GATE_DERIVABLE = "no_gate_derivable"
    CAP_REACHED = "cap_reached"
    # Runners
    UNKNOWN_RUNNER = "unknown_runner"
    UNKNOWN_RUN = "unknown_run"
    UNTRUSTED_RUNNER = "untrusted_runner"
    RUNNER_UNAVAILABLE = "runner_unavailable"
    WORKSPACE_NOT_ALLOWED = "workspace_not_allowed"
    ALREADY_CLAIMED = "already_claimed"
    HANDOFF_REFUSED = "handoff_refused"
    RUN_FAILED = "run_failed"
    # Memory
    UNKNOWN_CLAIM = "unknown_claim"
    NOT_EVIDENCE = "not_evidence"
    NOT_VERIFIED = "not_verified"
    WOULD_DOWNGRADE = "would_downgrade"
    GRADER_IS_AUTHOR = "grader_is_author"
    # Set-up
    SETTINGS_UNREADABLE = "settings_unreadable"
    CHECK_FAILED = "check_failed"


class Refusal(Exception):
    """Raised in place of a result. Nothing was written, unless the evidence says so."""

    def __init__(self, code: Code, message: str, next_move: str, **evidence: object) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.next_move = next_move
        self.evidence = evidence

    def document(self) -> dict[str, object]:
        """The form in which every interface prints a refusal."""
        return {"refused": self.code, "message": self.message, "evidence": self.evidence, "next_move": self.next_move}
