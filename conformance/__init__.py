"""Runs recorded cases, and the project's own, against real Direct3D."""
