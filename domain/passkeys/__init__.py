"""The passkeys with which the owner signs a stamp."""
