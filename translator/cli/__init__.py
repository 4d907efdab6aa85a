"""The `shader-translator` command and its subcommands."""
