"""The lines in which a stored prompt names the gate, which may have changed since it was composed."""

import re

from remit.domain.delegation.prompt import PROVE_WITH
from remit.domain.markdown import inline_code
from remit.domain.reports.charter import MAKE_IT_PASS

_LEADS = "|".join(map(re.escape, (MAKE_IT_PASS, f"- {PROVE_WITH}: ")))
# A quoted report or task is matched whole, so that no line inside it is taken for Remit's own.
_QUOTE_OR_GATE = rf"(?m)^(`{{3,}}|~{{3,}})\n(?s:.*?)\n\1$|^({_LEADS})`.*$"


def naming_gate(prompt: str, gate: str) -> str:
    """Name `gate` wherever Remit's own words in a prompt name one."""
    return re.sub(_QUOTE_OR_GATE, lambda found: f"{found[2]}{inline_code(gate)}" if found[2] else found[0], prompt)


def telling_gate(prompt: str, gate: str) -> str:
    """Name `gate` and no other, even in a prompt that was composed when there was none."""
    if any(lead for _, lead in re.findall(_QUOTE_OR_GATE, prompt)):
        return naming_gate(prompt, gate)
    return f"{prompt}\n- {PROVE_WITH}: {inline_code(gate)}\n"
