"""An answer for every field: its crop, how sure that is, and whether to go and look."""
