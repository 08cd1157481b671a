"""The Hall: the owner's web page, and the only way to the owner's use cases."""
