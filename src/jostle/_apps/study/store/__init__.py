"""A study's answers: the SQLite file, and its tidy rows."""
