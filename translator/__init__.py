"""Translates GLSL ES and HLSL shaders to HLSL text and Direct3D bytecode."""
