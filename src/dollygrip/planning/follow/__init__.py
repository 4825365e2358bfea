"""Following a subject live, with no knowledge of what it will do."""
