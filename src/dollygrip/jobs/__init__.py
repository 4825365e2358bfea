"""Long work on files."""
