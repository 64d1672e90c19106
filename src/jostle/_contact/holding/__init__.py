"""Things in the hands: finding them in a take, fitting props to it, and holding those."""
