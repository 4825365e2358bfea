"""Scores a track, and plots the score."""
