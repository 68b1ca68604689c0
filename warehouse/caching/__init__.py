"""Keeps what has been read: for one build or question, and for a server while its file stays as it is."""
