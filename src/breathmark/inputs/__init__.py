"""From what a user names to pieces of music: finding the files, reading them, and tracing corrections to them."""
