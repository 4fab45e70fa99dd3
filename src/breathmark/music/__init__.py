"""The two types, `Score` and `Melody`, and the music theory that every other package shares."""
