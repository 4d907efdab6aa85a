"""The GLSL ES 1.00 and 3.00 front end."""
