"""Walk-throughs of a level that has no subject."""
