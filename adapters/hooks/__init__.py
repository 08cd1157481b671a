"""`remit hook`: from an agent program's event to a use case, and back within two seconds."""
