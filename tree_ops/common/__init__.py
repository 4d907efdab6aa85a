"""Ops that run before both outputs."""
