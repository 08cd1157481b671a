"""The tools that an agent program may run without asking, since they only read.

`install` and `doctor` need only these names, and loading the tools for them would take a fifth of their time.
"""

READING_TOOLS = ("north", "memory_recall", "cockpit", "board", "list_peers")
