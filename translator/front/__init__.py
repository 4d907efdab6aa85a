"""The parser, typing rules and built-in tables of each language."""
