"""The report's page as an app on this computer.

`library` knows the pieces that the user gave, `desk` answers for the one that is open, and `keeper` holds the
corrections on disk. `server` is the only way in.
"""
