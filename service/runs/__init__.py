"""The one loop through which every run goes."""
