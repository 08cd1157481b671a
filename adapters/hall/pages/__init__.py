"""What each page shows. A function here gathers, and its template words it."""
