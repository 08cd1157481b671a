"""Trusting runners, and listing them."""
