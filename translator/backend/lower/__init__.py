"""Builds the IR from the tree."""
