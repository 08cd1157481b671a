"""Gathering north and the cockpit. A section that breaks drops out whole, and says so."""
