"""What holds for the whole home: the pause, and how the owner is notified."""
