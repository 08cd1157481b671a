"""`remit install`, `uninstall` and `doctor`: the settings of agent programs, changed only where Remit stands."""
