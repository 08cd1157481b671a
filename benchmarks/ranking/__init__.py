"""The ranker's weights, quality and speed."""
