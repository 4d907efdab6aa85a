"""Rewrites of the typed tree, one per module."""
