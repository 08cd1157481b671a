"""What the use cases need from the world, as Protocols that the adapters implement."""
