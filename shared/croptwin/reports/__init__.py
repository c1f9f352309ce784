"""Results to look at: colours, pictures and the report page."""
