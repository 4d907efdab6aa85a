"""Compiles a tree to Direct3D bytecode."""
