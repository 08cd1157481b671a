"""Blocks: the named parts of a brain, proposed until the owner ratifies them."""
