"""The passes between the IR and a target's encoder. Each runs once."""
