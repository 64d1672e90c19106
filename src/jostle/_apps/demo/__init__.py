"""The demo: scenes made from built-ins, written as files and as one page."""
