"""Checks of GLSL: verdicts, reflection, and pictures drawn as a WebGL-to-Direct3D layer would."""
