"""The rules of `check`: each turns what was seen of a clip into findings and a plot."""
