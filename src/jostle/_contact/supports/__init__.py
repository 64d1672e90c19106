"""What bore a performer, found from the motion alone, and furniture that stands in for it."""
