"""The structured SSA form that both bytecode targets share."""
