"""Erasure goes by a field's name, so every text field of an event is either prose or known not to be."""

from msgspec import inspect

from remit.domain.log.blanking import COMMANDS, FREE_TEXT
from remit.domain.topics import FAMILIES, events_of

# Ids, digests, times, names and paths, beside those that end in `_id` or `_at`.
FIXED = """
    at
    agent agents authenticator_data author base birthmark blocks brain brains branch breached brought by
    capability chain changed_since_head child children circumstances claims client_data commit common_dir
    digest dirty drifted exclude expected_change expected_untouched file file_digest filed_from fingerprint
    first_commit folder git_dir git_head grader grounds guarded hands harness hash head host judge
    kept_worktree
    choices
    above added below removed samples
    merged_into squashed tip takes_edits_of unmade
    landed_with together
    commits into remote urls
    fenced kept set_aside written_outside
    conditions env secrets symptoms variables withheld
    model program session
    after behind fences to_apply
    key kind known_static_dependents landed_commit last_beat lesson log may_touch missed
    must_not_touch name nonce old_tip onto origin output_hash outside_scope overlap packet_of packet_ref parent path
    paths pattern peer promoted_by public_key report_digest retry_of root rule ruled_out runner search_path settings
    siblings signature since source stash subagent subjects supersedes target task_digest taught tests thresholds
    tree uncharged upstream url weights working_set workspace workspace_root worktree written
"""


def text_fields(kind, name=""):
    if isinstance(kind, inspect.StrType):
        yield name
    elif isinstance(kind, inspect.StructType):
        for field in kind.fields:
            yield from text_fields(field.type, field.name)
    else:
        inner = [getattr(kind, part) for part in ("type", "item_type", "value_type") if hasattr(kind, part)]
        for each in (*inner, *getattr(kind, "types", ()), *getattr(kind, "item_types", ())):
            yield from text_fields(each, name)


def test_a_new_text_field_is_named_in_free_text_or_here():
    events = [inspect.type_info(kind) for family in FAMILIES for kind in events_of(family).values()]
    names = {name for event in events for name in text_fields(event) if not name.endswith(("_id", "_at"))}
    assert names - set(FIXED.split()) == FREE_TEXT | COMMANDS
