"""Tuning: the space, the genetic algorithm, and the workers that evaluate for it."""
