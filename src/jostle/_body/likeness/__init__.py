"""A likeness of a real person: the mannequin on their joints, brought to their measures."""
