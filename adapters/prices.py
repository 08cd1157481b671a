"""List prices, from the table that is bundled with genai-prices. Its updater, which uses the network, is never run."""

from datetime import datetime
from functools import lru_cache

from remit.domain.instants import Instant
from remit.domain.usage.tokens import Tokens

SMALL_REQUEST_TOKENS = 30_000
"""Under every model's first tier."""


def list_price(model: str | None, tokens: Tokens, at: Instant, requests: int | None) -> float | None:
    """Price tokens as so many requests of equal size or, if their number is unknown, as small ones.

    Some models charge more for every token of a long request, which a sum of short ones must not pass for.
    """
    if model is None:
        return None
    count = requests or tokens.input // SMALL_REQUEST_TOKENS + 1
    cached = (tokens.cache_read, tokens.cache_write - tokens.cache_write_1h, tokens.cache_write_1h)
    kinds = (max(0, tokens.input - sum(cached)), *cached, tokens.output)
    each, rest = [kind // count for kind in kinds], [kind % count for kind in kinds]
    usual, odd = _request(model, at, *each), _request(model, at, *rest) if any(rest) else 0.0
    return None if usual is None or odd is None else round(usual * count + odd, 9)


@lru_cache(maxsize=4096)
def _request(model: str, at: str, fresh: int, read: int, written: int, for_an_hour: int, output: int) -> float | None:
    """It is cached because a read is decided twice, and the second time holds the write lock."""
    from genai_prices import Usage, calc_price  # It takes three import floors, and most reads find nothing new.

    usage = Usage(
        input_tokens=fresh + read + written + for_an_hour,
        cache_read_tokens=read,
        cache_write_tokens=written + for_an_hour,
        cache_write_1h_tokens=for_an_hour,
        output_tokens=output,
    )
    provider = "aws" if "anthropic.claude" in model else None  # The table does not tell Bedrock's names by itself.
    try:
        found = calc_price(usage, model, provider_id=provider, genai_request_timestamp=datetime.fromisoformat(at))
    except (LookupError, ValueError):
        return None
    return float(found.total_price)
