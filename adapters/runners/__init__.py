"""Running other programs: agents, gates and the workers that attend them."""
