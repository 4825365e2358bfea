"""Cops and Robbers, after Bares, Grégoire and Lester."""
