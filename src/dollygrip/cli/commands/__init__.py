"""One module for each command, with a function of the same name. Import what is slow inside it, or --help waits."""
