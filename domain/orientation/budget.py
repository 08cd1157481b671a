"""The size of a view, as the agent that reads it would be charged."""

import json

import msgspec

from remit.domain.limits import tokens


def json_tokens(view: object) -> int:
    """Measured with spaces and ASCII escapes, so that the budget holds however a host writes the JSON out."""
    return tokens(json.dumps(msgspec.to_builtins(view)))
