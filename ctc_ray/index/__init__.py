"""Flat, read-only arrays that are built once and shared by every evaluation."""
