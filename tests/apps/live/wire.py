"""A bridge between a plain python-osc tracker and a plain python-osc renderer, on loopback."""

import socket
import threading
import time
from contextlib import ExitStack, contextmanager

from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import build_msg
from pythonosc.osc_packet import OscPacket
from pythonosc.udp_client import SimpleUDPClient

from jostle._apps.live.bridge import Bridge, Settings
from jostle._apps.live.udp import Address, Inlet, Outlet

BONE, ROOT = "/VMC/Ext/Bone/Pos", "/VMC/Ext/Root/Pos"
AT_ORIGIN = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]
_MARK = "/test/mark"


def bundle_of(*contents):
    builder = OscBundleBuilder(IMMEDIATELY)
    for each in contents:
        builder.add_content(each)
    return builder.build()


def pose_messages(bones, root=AT_ORIGIN):
    return [
        build_msg(ROOT, ["root", *root]),
        *(build_msg(BONE, [name, *numbers]) for name, numbers in bones.items()),
    ]


@contextmanager
def renderer():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(120)  # a first run compiles
        yield listener


class Wire:
    def __init__(self, bridge, client, listener):
        self.bridge, self.client, self._listener = bridge, client, listener
        self._frames = 0

    def received(self):
        """Every message that comes out before one that is sent in now."""
        self.client.send_message(_MARK, [])
        messages = []
        while not messages or messages[-1].address != _MARK:
            messages += [each.message for each in OscPacket(self._listener.recv(65535)).messages]
        return messages[:-1]

    def perform(self, bones, root=AT_ORIGIN, *, frames=3, bundled=True):
        """Send a pose at 30 Hz by the tracker's clock. Returns the last that came back, by name."""
        for _ in range(frames):
            self._frames += 1
            messages = [build_msg("/VMC/Ext/T", self._frames / 30), *pose_messages(bones, root)]
            back = self.play([bundle_of(*messages)] if bundled else messages)
        return posed(back)

    def play(self, datagrams):
        """Send one frame. Returns the messages that came back."""
        before = self.bridge.frames + self.bridge.hidden
        for each in datagrams:
            self.client.send(each)
        until(lambda: self.bridge.frames + self.bridge.hidden > before)
        return self.received()


def posed(messages):
    return {m.params[0]: m.params[1:] for m in messages if m.address in (BONE, ROOT)}


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


@contextmanager
def bridged(character, recorder=None, **settings):
    with ExitStack() as stack:
        listener = stack.enter_context(renderer())
        inlet = stack.enter_context(Inlet(Address("127.0.0.1", 0)))
        outlet = stack.enter_context(Outlet(Address(*listener.getsockname())))
        bridge = Bridge(character, inlet, outlet, Settings(**settings), recorder)
        client = SimpleUDPClient("127.0.0.1", inlet.address.port)
        stack.callback(client._sock.close)
        stop = threading.Event()
        thread = threading.Thread(target=bridge.run, args=(stop,))
        thread.start()
        stack.callback(thread.join)
        stack.callback(stop.set)
        yield Wire(bridge, client, listener)
