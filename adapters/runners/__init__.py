"""Runners on this machine: their files, their programs and their logs."""
