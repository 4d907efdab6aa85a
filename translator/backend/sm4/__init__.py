"""Shader models 4.0 to 5.0: the instruction set and the DXBC container."""
