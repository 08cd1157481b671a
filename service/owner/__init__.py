"""What only the owner may do. An import contract lets nothing but the Hall reach it."""
