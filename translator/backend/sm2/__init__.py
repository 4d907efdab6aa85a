"""Direct3D 9 bytecode: shader models 2 and 3."""
