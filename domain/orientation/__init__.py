"""North and the cockpit: what an agent is told of its surroundings, within a budget at any load."""
