"""What each of the owner's buttons does. By the time one runs, its request and its stamp are proven."""
