"""Packets, and the grade of a real diff against one."""
