"""Landing: how a candidate becomes a receipt, and reaches the target."""
