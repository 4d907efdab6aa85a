"""The HLSL front end."""
