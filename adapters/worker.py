"""The process that carries one attempt out. It outlives the command or the tick that started it."""

import sys
from contextlib import closing

from remit.adapters.bootstrap import Remit
from remit.service.attempts.worker import work

if __name__ == "__main__":
    with closing(Remit()) as app:
        work(app, sys.argv[1])
