"""The VMC protocol (protocol.vmc.info): OSC packets to bone values and back."""
