"""Claims: what is remembered, how it is proved, and how it crosses between brains."""
