"""Matches the stages of a GLSL program and gives each a Direct3D interface."""
