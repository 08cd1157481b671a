"""The process that carries one attempt out. It outlives the command or the tick that started it."""

import sys
from contextlib import closing

from remit.adapters.bootstrap import Remit
from remit.domain.refusals import Refusal
from remit.service.attempts.worker import work

if __name__ == "__main__":
    try:
        with closing(Remit()) as app:
            work(app, sys.argv[1])
    except Refusal as refusal:
        sys.exit(f"The worker gave up. {refusal.code}: {refusal.message}")
