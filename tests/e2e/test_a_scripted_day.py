"""After a day of three programs, a sub-agent, a squash and a person's own edits, the record has the four answers."""

import subprocess
from dataclasses import replace

import pytest

from benchmarks.sessions import CACHED, INPUT, OUTPUT, CodexSession, GeminiSession, Session
from remit.adapters.hooks import pending
from tests.support.command import PROGRAM

CART, UPLOADER, INVOICE = "shop/cart.py", "shop/uploader.py", "billing/invoice.py"
SONNET, OPUS, HAIKU, GPT, FLASH = (
    "claude-sonnet-4-5",
    "claude-opus-4-5",
    "claude-haiku-4-5",
    "gpt-5",
    "gemini-2.5-flash",
)
TAX, SHIPPING, COUNT, CURRENCY = "Add tax to the cart", "Now add shipping", "Count the items", "Show the currency"
RETRIES = f"Retry failed uploads in {UPLOADER}"
# In dollars for a million tokens: fresh input, cached input and output.
LIST_PRICES = {GPT: (1.25, 0.125, 10), FLASH: (0.3, 0.03, 2.5)}


def through_a_process(program, event):
    done = subprocess.run([PROGRAM, "hook", program], input=event, text=True, capture_output=True, check=True)
    assert done.stderr == ""
    pending.wait_for(pending.listed())


def listed(model, responses):
    fresh, cached, output = LIST_PRICES[model]
    return responses * ((INPUT - CACHED) * fresh + CACHED * cached + OUTPUT * output) / 1e6


def by_hand(repo, path, text):
    repo.write({path: (repo.root / path).read_text() + text})


def test_each_answer_is_right_against_what_the_script_did(repo, remit, tmp_path):
    place = (repo.root, tmp_path / "transcripts")
    claude = Session(*place, "one", SONNET, through_a_process)
    codex = CodexSession(*place, "two", GPT, through_a_process)
    gemini = GeminiSession(*place, "three", FLASH, through_a_process)
    remit("ingest")
    first = repo.head

    repo.git("switch", "-qc", "tax")
    claude.prompt(TAX)
    claude.append(CART, "TAX_RATE = 0.19\nTAXED_TOTAL = cart_total([TAX_RATE])\n")
    child = claude.delegate("a1", HAIKU, RETRIES, (UPLOADER, "UPLOAD_ATTEMPTS = 3\n"))
    claude.stop()
    by_hand(repo, CART, "DISCOUNT_CAP = 50\n")
    repo.commit("Add tax")
    replace(claude, model=OPUS).turn(SHIPPING, (CART, "SHIPPING_FEE = 4.9\n"))
    claude.end({SONNET: (3, 0.30), HAIKU: (2, 0.02), OPUS: (2, 0.50)})
    repo.commit("Add shipping")
    codex.turn(COUNT, (CART, "ITEM_LIMIT = len(range(99))\n"))
    codex.end()
    repo.commit("Count the items")
    repo.git("switch", "-q", "trunk")
    repo.git("merge", "-q", "--squash", "tax")
    repo.commit("Tax, shipping and a limit")
    squash = repo.head
    gemini.turn(CURRENCY, (INVOICE, "CURRENCY_SIGN = 'EUR'\n"))
    gemini.end()
    by_hand(repo, INVOICE, "FOOTER_TEXT = 'Thank you'\n")

    def why(path):
        fields = ("start", "end", "commit", "agent", "model", "prompt")
        return [tuple(run[name] for name in fields) for run in remit("why", path)["lines"]]

    assert why(CART) == [
        (1, 5, first, None, None, None),
        (6, 7, squash, claude.name, SONNET, TAX),
        (8, 8, squash, None, None, None),
        (9, 9, squash, claude.name, OPUS, SHIPPING),
        (10, 10, squash, codex.name, GPT, COUNT),
    ]
    assert why(f"{UPLOADER}:4") == [(4, 4, squash, child.name, HAIKU, RETRIES)]
    assert why(f"{INVOICE}:3-4") == [(3, 3, None, gemini.name, FLASH, CURRENCY), (4, 4, None, None, None, None)]

    dollars = {SONNET: 0.30, HAIKU: 0.02, OPUS: 0.50, GPT: listed(GPT, 2), FLASH: listed(FLASH, 2)}
    day = remit("activity", "--since", "2 hours ago")
    assert [
        (x["agent"], x["models"], x["prompt"], x["files"], x["fate"] and x["fate"]["state"]) for x in day["work"]
    ] == [
        (claude.name, [SONNET], TAX, [CART], "merged"),
        (child.name, [HAIKU], RETRIES, [UPLOADER], "merged"),
        (claude.name, [OPUS], SHIPPING, [CART], "merged"),
        (codex.name, [GPT], COUNT, [CART], "merged"),
        (gemini.name, [FLASH], CURRENCY, [INVOICE], None),
    ]
    assert {line["status"] for line in day["work"]} == {"finished"}
    assert {line["models"][0]: line["cost_usd"] for line in day["work"]} == pytest.approx(dollars)

    cost = remit("cost", "--since", "2 hours ago", "--by", "model")
    assert {row["model"]: row["cost_usd"] for row in cost["rows"]} == pytest.approx(dollars)
    assert (cost["total"]["input_tokens"], cost["total"]["output_tokens"]) == (11 * INPUT, 11 * OUTPUT)
    assert cost["total"]["cost_usd"] == day["total"]["cost_usd"] == pytest.approx(sum(dollars.values()))

    head = remit("log", "head")
    fenced, unchanged = (remit("replay", "--all", "--since", "1d", "--fence", path) for path in (UPLOADER, CART))
    assert [(flip["delegation_id"], flip["before"], flip["after"], flip["paths"]) for flip in fenced["flips"]] == [
        (day["work"][1]["delegation_id"], "stayed", "breach", [UPLOADER])
    ]
    assert (fenced["replayed"], fenced["changed"], unchanged["changed"], remit("log", "head")) == (1, 1, 0, head)
    remit("log", "audit")
