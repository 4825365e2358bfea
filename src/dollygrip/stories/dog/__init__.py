"""Dog and Rabbit, after Resner, Tomlinson and Yan."""
