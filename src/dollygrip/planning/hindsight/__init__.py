"""Plans a whole shot at once, for subjects whose every move is known."""
