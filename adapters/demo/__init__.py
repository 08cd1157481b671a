"""`remit demo`: the real commands, in a scratch home, on a scratch copy of real code."""
