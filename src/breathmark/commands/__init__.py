"""The Python functions behind the commands, a module each."""
