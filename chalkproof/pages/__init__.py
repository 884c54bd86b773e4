"""Offline pages about users' own documents: the report of `check`, and the feedback of `mark`."""
