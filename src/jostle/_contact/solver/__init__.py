"""The contact solver: one compiled step that corrects one frame of a rotation copy.

Read `step` first. It reads the performer's limbs against the table of `surfaces` (`reading`,
`egocentric`, `planting`) and holds what it finds (`contacts`). Then, for the body and again for the
fingers, the `*_terms` modules add rows to a least-squares system (`least_squares`), which is solved
for the degrees of freedom (`dofs`) that pose the character (`kinematics`). `state` lists all that a
step keeps.

    `s`, `o`        the state of the body being solved, and of the one that owns a surface
    source, target  the performer and the character; also "theirs" and "ours"
    slot            a joint of the armature that all humanoids share
    at, turn        a slot's world position and rotation
    part            a piece of the surface proxy, such as the torso or a forearm
    probe           one of the spheres that stand for a limb
    effector        the part whose probes do the touching
    row             a surface: the ground, or a part of any body
    relation        what an effector has to do with a kind of surface (`relations`)
    contact, `c`    one effector near one row, for as long as it stays there
    gap             a signed distance between skins, negative inside
    importance      1 for the surface that an effector is nearest to, falling for the others
    emphasis        the animator's edit: 0 ignores a touch, 1 leaves it be and 2 pins it
    goal, bound     a row that pulls an error to zero, and one that only keeps a gap open
    correction      the values of the degrees of freedom, on top of the copied pose
    guide           the correction that continuity asks for

Lengths are in body heights, so that one set of weights serves every body.
"""
