"""Several characters in one file, or in the files of one take."""
