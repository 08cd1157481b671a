"""Transcripts in the shape that Claude Code, Codex and Gemini CLI write. Each response is 1,000 tokens in, 100 out."""

import json
from datetime import UTC, datetime
from pathlib import Path

OPUS, HAIKU, ASTRA, FLASH = "claude-opus-5-6", "claude-haiku-5-5", "gpt-6.3-astra", "gemini-3.8-flash"
# One response at list prices, worked out from each model's rates for a million tokens.
USD = {
    OPUS: (1000 * 4 + 300 * 0.2 + 200 * 5 + 100 * 20) / 1e6,
    HAIKU: (1000 * 0.1 + 300 * 0.01 + 200 * 0.125 + 100 * 0.5) / 1e6,
    ASTRA: (700 * 8 + 300 * 0.4 + 100 * 40) / 1e6,
    FLASH: (700 * 1.5 + 300 * 0.15 + 120 * 7.5) / 1e6,
}


def now():
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def append(file, *lines):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    with open(file, "a") as transcript:
        transcript.writelines(f"{json.dumps(line)}\n" for line in lines)


def claude_line(name, model=OPUS, output=100, at=None, **usage):
    """Its input is 1,500 tokens, since those of the cache stand beside the 1,000. An output of 1 is not yet counted."""
    counts = {"input_tokens": 1000, "cache_read_input_tokens": 300, "cache_creation_input_tokens": 200}
    message = {"id": f"msg_{name}", "role": "assistant", "model": model, "usage": counts | {"output_tokens": output}}
    message |= {"usage": message["usage"] | usage} | ({} if output == 1 else {"stop_reason": "end_turn"})
    return {"type": "assistant", "message": message, "timestamp": at or now()}


def model_usage(responses, factor=1):
    def of(model, count):
        tokens = {"inputTokens": 1000, "outputTokens": 100, "cacheReadInputTokens": 300}
        each = tokens | {"cacheCreationInputTokens": 200, "costUSD": USD[model.removesuffix("[1m]")] * factor}
        return {name: value * count for name, value in each.items()}

    return {model: of(model, count) for model, count in responses.items()}


def cost_state(responses, factor=1, started=1798786265705):
    """Claude Code's total after so many responses of each model. `factor` sets its prices apart from the list's."""
    models = model_usage(responses, factor)
    usd = sum(each["costUSD"] for each in models.values())
    return {"type": "cost-state", "totalCostUSD": usd, "startTime": started, "modelUsage": models}


def codex_head(thread, session=None):
    parent = {"parent_thread_id": session, "agent_path": "/root/retries"} if session else {}
    return {"type": "session_meta", "payload": {"session_id": session or thread, "id": thread, **parent}}


def codex_lines(name, model=ASTRA, at=None, **usage):
    counts = {"input_tokens": 1000, "cached_input_tokens": 300, "output_tokens": 100, "reasoning_output_tokens": 20}
    record = {"response_id": f"resp_{name}", "model": model, "usage": counts | usage, "thread_token_usage": counts}
    echo = {"type": "token_count", "info": {"total_token_usage": counts, "last_token_usage": counts}}
    at = {"timestamp": at or now()}
    return at | {"type": "token_usage_record", "payload": record}, at | {"type": "event_msg", "payload": echo}


def gemini_head(session):
    return {"sessionId": session, "startTime": now(), "kind": "main"}


def gemini_lines(name, model=FLASH):
    """Its output is 120 tokens, since its thoughts stand beside the 100."""
    tokens = {"input": 1000, "output": 100, "cached": 300, "thoughts": 20, "tool": 0, "total": 1120}
    line = {"id": name, "timestamp": now(), "type": "gemini", "content": "", "model": model}
    return (
        line | {"tokens": None},
        line | {"tokens": tokens},
        {"$set": {"lastUpdated": now()}},
        line | {"tokens": tokens},
    )
