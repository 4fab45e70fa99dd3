"""Finding a phrase or a tune in a collection, which an index may keep between searches."""
