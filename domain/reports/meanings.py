"""What a refusal means for a report, and what would lift it, in the same words in a terminal and a page."""

from remit.domain.instants import DAY
from remit.domain.refusals import Code
from remit.domain.reports.composer import MAX_AGE_S, MAX_OPEN

MEANINGS = {
    Code.INELIGIBLE_CLASS: "Only bug and honesty reports are chartered.",
    Code.FOREIGN_BRAIN: "It fits no single brain that it can reach. Use Remit in that repository, or name it by path.",
    Code.TOO_OLD: f"It was written over {MAX_AGE_S // DAY} days ago. The owner can charter it in the Hall.",
    Code.DUPLICATE_REPORT: "The same fault has been chartered before.",
    Code.UNKNOWN_BLOCK: "It leads to no ratified block. The owner ratifies blocks on the Hall's map.",
    Code.HUMAN_ONLY: "It leads to a block that is the owner's alone.",
    Code.NO_GATE_DERIVABLE: "There is no gate. The owner sets one with `remit brain set --gate CMD`.",
    Code.CAP_REACHED: f"It waits its turn: one charter a tick, and {MAX_OPEN} open at once.",
}
