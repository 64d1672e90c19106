"""One module for each kind of analysis: its numbers, plots and tables, as a section."""
