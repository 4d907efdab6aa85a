"""Ops that exist only because of HLSL's syntax and FXC's limits."""
