"""Where input comes from: paths, URLs and archives, and what each may reach."""
