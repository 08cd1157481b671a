"""How many secrets masking catches, and how much ordinary text it changes."""
