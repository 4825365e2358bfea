"""Many jobs from one file. Workers only make files in a scratch folder; the batch alone places and records them."""
