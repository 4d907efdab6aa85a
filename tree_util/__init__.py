"""The typed tree that both languages parse into, and the tools that walk and rewrite it."""
