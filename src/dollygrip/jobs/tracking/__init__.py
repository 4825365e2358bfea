"""The stages of match-move: footage, features, the solve, which way is up, and marked subjects."""
