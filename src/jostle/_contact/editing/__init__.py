"""Directing the solver: what an animator's edits, a push or a high five ask of a limb.

An edit (`values`) becomes tracks: of how much each touch counts (`emphasis`), and of where a limb
goes (`reaches`) and how it is held (`carriage`). `direction` packs those for the solver, and
`edited_solve` runs it and says what was out of reach.
"""
