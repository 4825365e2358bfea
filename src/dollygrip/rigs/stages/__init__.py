"""Small steps, each of which changes a camera in one way. A `Stack` runs them in order."""
