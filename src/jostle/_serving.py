"""Running a web application."""
