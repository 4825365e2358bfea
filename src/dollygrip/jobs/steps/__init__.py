"""What `plan`, `film` and `tour` do, from files to files. The commands and a batch's jobs both run these steps.

Settings are as a user gives them, with points in the level file's axes and units. Whatever is slow to import is
imported on use, so that `--help` stays quick.
"""
