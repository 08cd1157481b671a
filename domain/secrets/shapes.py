"""Finding secrets by their shape.

Each finder has signs, plain strings of which one must stand in the text, since most text holds no secret and compiling
the patterns costs a hook more than its whole write. Every repeat in a pattern is bounded or never given back, so the
time is linear.
"""

from collections.abc import Callable, Iterator

from remit.domain.secrets import logins, options, settings, tokens, urls
from remit.domain.secrets.spans import COLOUR_CODE, Span, Stripped, may_be_coloured

_FINDERS: tuple[tuple[tuple[str, ...], Callable[[str], Iterator[Span]]], ...] = (
    (("private key",), tokens.private_keys),
    (("@",), urls.passwords),
    ((":5432:", ":*:"), urls.pgpass_lines),
    (("hook",), urls.webhooks),
    (("://",), urls.keys_in_paths),
    (settings.SIGNS, settings.named_values),
    (settings.SIGNS, settings.nearby_values),
    (options.SIGNS, options.passwords),
    (options.PIPE_SIGNS, options.piped),
    (logins.SIGNS, logins.passwords),
)


def spans(text: str) -> list[Span]:
    plain = Stripped(text, COLOUR_CODE if may_be_coloured(text) else None)
    lowered = plain.text.lower()
    found = [*tokens.prefixed(plain.text), *tokens.dotted(plain.text)]
    for signs, find in _FINDERS:
        if any(sign in lowered for sign in signs):
            found += find(plain.text)
    return [plain.original(span) for span in found]
