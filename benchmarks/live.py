"""`jostle live` over real loopback UDP: the latency that it adds, and a soak on a bad network.

    python -m benchmarks.live latency
    python -m benchmarks.live soak           # ten minutes at 120 Hz
    python -m benchmarks.live soak --fast    # the same 72,000 frames, as fast as they are taken

The command runs in a process of its own. This one is both the tracker and the renderer.
"""

import argparse
import json
import random
import re
import select
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np
import psutil

import jostle
from benchmarks.timing.rows import Row, machine
from jostle._apps.live.replay import Replay
from jostle._core.clip import cut
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._io.vmc.axes import axes_of, is_vrm, pose_of
from jostle._io.vmc.bones import ROOT, ROW, blank_table
from jostle._io.vmc.reading import BONE, Reader
from jostle._io.vmc.writing import bundled, message, pose_messages

HZ = 120
LOSS = REORDERING = JUNK = 0.05  # of datagrams
MOTIONS = ("clap", "belly_pat", "facepalm", "hands_on_hips")
ENDS = ("leftHand", "rightHand", "leftFoot", "rightFoot", "head")
BLENDS = [message("/VMC/Ext/Blend/Val", f"shape{k}", 0.5) for k in range(52)]
BLENDS.append(message("/VMC/Ext/Blend/Apply"))

JOSTLE = "from jostle._cli.main import main; main()"
# The least that any python-osc program in our place does: parse each message and send it on.
RELAY = """
import socket, sys
from pythonosc.osc_packet import OscPacket
inlet = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
inlet.bind(("127.0.0.1", 0))
print("listening on 127.0.0.1:%d" % inlet.getsockname()[1], file=sys.stderr, flush=True)
while True:
    datagram = inlet.recv(65535)
    OscPacket(datagram)
    inlet.sendto(datagram, ("127.0.0.1", int(sys.argv[-1].split(":")[1])))
"""


@dataclass
class Link:
    """Our socket, and the process at the other end of it."""

    socket: socket.socket
    to: tuple[str, int]
    process: psutil.Popen
    summary: dict = field(default_factory=dict)

    def send(self, datagrams: list[bytes]) -> None:
        for datagram in datagrams:
            self.socket.sendto(datagram, self.to)

    def heard(self, until_s: float) -> Iterator[bytes]:
        while select.select([self.socket], [], [], max(until_s - time.perf_counter(), 0))[0]:
            yield self.socket.recv(65535)


@contextmanager
def linked(program: str, *words: str) -> Iterator[Link]:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as ours, tempfile.TemporaryFile() as out:
        ours.bind(("127.0.0.1", 0))
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 21)
        words += ("--json", "--listen", "0", "--send", f"127.0.0.1:{ours.getsockname()[1]}")
        with tempfile.TemporaryDirectory() as folder, (Path(folder) / "log").open("w+") as log:
            line = [sys.executable, "-c", program, *words]
            process = psutil.Popen(line, stdout=out, stderr=log, stdin=subprocess.DEVNULL)
            try:
                pattern = r"listening on (\S+):(\d+)\s"
                while not (found := re.search(pattern, said := Path(log.name).read_text())):
                    if process.poll() is not None:
                        raise SystemExit(said)
                    time.sleep(0.05)
                yield (link := Link(ours, (found[1], int(found[2])), process))
            finally:
                process.terminate()
                process.wait()
        out.seek(0)
        link.summary = json.loads(out.read() or "{}")  # Windows ends it with none


def performance() -> tuple[np.ndarray, list[int]]:
    """(frames, rows, 7) of self-touches at 120 Hz, and the bones that are sent."""
    tables = []
    for name in MOTIONS:
        motion = jostle.load(f"builtin:{name}")
        clip = cut(next(iter(motion.clips.values())), fps=HZ)
        replay = Replay(replace(motion, clips={name: clip}, default_clip=name))
        tables += replay.tables()
    return np.array(tables), replay.rows


def datagrams_of(table: np.ndarray, rows: list[int], frame: int, bundles: bool) -> list[bytes]:
    """In VirtualMotionCapture's order: bones, blend shapes, then the last bones with the root."""
    root, *bones = pose_messages(table, rows)
    ending = [root, *bones[-3:], message("/VMC/Ext/OK", 1), message("/VMC/Ext/T", frame / HZ)]
    if not bundles:
        return [root, *bones, *BLENDS, *ending[-2:]]
    return bundled(bones[:-3]) + bundled(BLENDS) + bundled(ending)


def last_bone(character: jostle.Character) -> bytes:
    """How the last message of a pose that jostle sends begins."""
    row = int(np.flatnonzero(axes_of(character, raw=False).present)[-1])
    return pose_messages(blank_table(), [row])[-1][:-28]


def latencies_ms(link: Link, frames: int, ending: bytes, bundles: bool) -> np.ndarray:
    """(frames, 2): to the last bone coming back, from the first bone sent and from the last."""
    (tables, rows), found = performance(), []
    for frame in range(-HZ, frames):  # the first second goes on fitting the performer
        datagrams = datagrams_of(tables[frame % len(tables)], rows, frame + HZ, bundles)
        split = max(k for k, each in enumerate(datagrams) if BONE.encode() in each)
        first_s = time.perf_counter()
        link.send(datagrams[:split])
        last_s = time.perf_counter()
        link.send(datagrams[split : split + 1])
        for datagram in link.heard(last_s + 30):
            if ending in datagram:
                found.append(1e3 * (time.perf_counter() - np.array([first_s, last_s])))
                break
        link.send(datagrams[split + 1 :])
        list(link.heard(max(first_s + 1 / HZ, time.perf_counter() + 0.003)))
    return np.array(found[HZ:])


def latency(options: argparse.Namespace) -> Iterator[Row]:
    frames, ours = options.frames or 20 * HZ, last_bone(jostle.load(options.character))
    theirs = last_bone(jostle.load(f"builtin:{MOTIONS[0]}"))
    for bundles in (True, False):
        for who in ("full", "wrists", "python-osc relay"):
            is_ours = who != "python-osc relay"
            words = [JOSTLE, "live", options.character, "--quality", who] if is_ours else [RELAY]
            with linked(*words) as link:
                times = latencies_ms(link, frames, ours if is_ours else theirs, bundles)
            median, p99 = np.quantile(times, [0.5, 0.99], axis=0).tolist()
            beside = {"p99_ms": p99[1], "from_first_bone_ms": median[0], "frames": len(times)}
            what = f"{who}, {'bundled' if bundles else 'unbundled'}: median, last bone in to out"
            yield Row(what, median[1], "ms", 2.0 if is_ours else None, beside=beside)


class BadNetwork:
    """Loses datagrams, lets up to a frame of others overtake them, and adds junk."""

    def __init__(self) -> None:
        self._random = random.Random(0)
        self._delayed: list[tuple[int, bytes]] = []
        self._count = self.junk = 0

    def carry(self, datagrams: list[bytes]) -> list[bytes]:
        carried, rng = [], self._random
        for datagram in datagrams:
            self._count += 1
            if rng.random() < JUNK:
                self.junk += 1
                carried.append(self._junk(datagram))
            if (luck := rng.random()) >= LOSS + REORDERING:
                carried.append(datagram)
            elif luck >= LOSS:
                self._delayed.append((self._count + rng.randint(1, len(datagrams)), datagram))
            carried += [each for due, each in self._delayed if due == self._count]
            self._delayed = [each for each in self._delayed if each[0] > self._count]
        return carried

    def _junk(self, datagram: bytes) -> bytes:
        rng = self._random
        return rng.choice(
            [
                rng.randbytes(rng.randrange(1, 1400)),
                datagram[: rng.randrange(len(datagram))],
                message(BONE, "Head", *[float("nan")] * 7),
                message(BONE, "Hips", *[1e30] * 7),
                message(BONE, "LeftHand", "no", "numbers"),
                message(f"/junk/{rng.random()}", f"{rng.random()}", 1.0),
            ]
        )


class Renderer:
    """Holds the avatar's latest bones, as a receiving application does."""

    def __init__(self, character: jostle.Character) -> None:
        self._character, self._axes = character, axes_of(character, raw=is_vrm(character))
        self._reader, self._ending = Reader(), last_bone(character)
        self.table = blank_table()
        self.faults = self.poses = 0

    def take(self, datagram: bytes) -> bool:
        """Whether it ended a pose."""
        packet = self._reader.read(datagram)
        self.faults += len(packet.faults)
        if packet.bones:
            rows, numbers = zip(*packet.bones, strict=True)
            self.table[list(rows)] = numbers
        self.poses += self._ending in datagram
        return self._ending in datagram

    def ends_m(self, tables: list[np.ndarray]) -> np.ndarray:
        """(frames, ends, 3): where the hands, feet and head are."""
        poses = [pose_of(self._axes, table, self._axes.present) for table in tables]
        local = Pose(
            *map(np.array, zip(*((p.translations, p.rotations) for p in poses), strict=True))
        )
        world = forward_kinematics(self._character.skeleton, local)
        return world.translations[:, [self._axes.joints[ROW[role]] for role in ENDS]]


def soak(options: argparse.Namespace) -> Iterator[Row]:
    """Two clean laps of the performance, and then the same again and again on the bad network."""
    frames, (tables, rows) = options.frames or 600 * HZ, performance()
    renderer, network, lap = Renderer(jostle.load(options.character)), BadNetwork(), len(tables)
    shown, memory_mb = np.empty((2 * lap + frames, ROOT + 1, 7), dtype=np.float32), []
    with tempfile.TemporaryDirectory() as folder:
        record = ["--record", str(Path(folder) / "soak.glb")]
        with linked(JOSTLE, "live", options.character, *record) as link:
            for frame in range(len(shown)):
                is_clean = frame < 2 * lap
                datagrams = datagrams_of(tables[frame % lap], rows, frame, bundles=True)
                if frame <= 2 * lap:
                    start_s = time.perf_counter()
                link.send(datagrams if is_clean else network.carry(datagrams))
                if is_clean or options.fast:
                    any(
                        map(
                            renderer.take,
                            link.heard(time.perf_counter() + (30 if is_clean else 0.05)),
                        )
                    )
                is_paced = not (is_clean or options.fast)
                for datagram in link.heard(start_s + (frame - 2 * lap + 1) / HZ if is_paced else 0):
                    renderer.take(datagram)
                shown[frame] = renderer.table
                if not is_clean and frame % HZ == 0:
                    memory_mb.append(link.process.memory_info().rss / 1e6)
            seconds = time.perf_counter() - start_s
    clean = renderer.ends_m(list(shown[lap : 2 * lap].astype(float)))
    laps = [shown[k : k + lap].astype(float) for k in range(2 * lap, len(shown), lap)]
    ends = np.concatenate([renderer.ends_m(list(each)) for each in laps])
    # (lags, frames). A busy machine shows a sound pose late, which the first row counts as wrong.
    lagged = (clean[(np.arange(frames) - lag) % lap] for lag in range(HZ // 2))
    errors_cm = np.array([100 * np.linalg.norm(ends - at, axis=-1).max(axis=1) for at in lagged])
    lengths_m = np.linalg.norm(shown[lap:, 1:ROOT, :3], axis=-1)

    counts = {key: link.summary.get(key) for key in ("malformed", "partial", "late", "skipped")}
    counts |= {"skeletons": link.summary.get("skeletons"), "junk_sent": network.junk}
    counts |= {"poses_back": renderer.poses - 2 * lap, "seconds": seconds}
    yield Row("frames sent, while recording", frames, beside=counts)
    settled = memory_mb[len(memory_mb) // 10 :]
    beside = {"first_mb": memory_mb[0], "last_mb": memory_mb[-1]}
    yield Row(
        "memory gained after the first tenth", max(settled) - settled[0], "MB", 2, None, beside
    )
    yield Row("malformed messages sent on", renderer.faults, at_most=0)
    yield Row("change in any bone's length", 1e3 * float(np.ptp(lengths_m, axis=0).max()), "mm", 1)
    for what, errors in (("the same frame", errors_cm[0]), ("the last 0.5 s", errors_cm.min(0))):
        median, p99, worst = np.quantile(errors, [0.5, 0.99, 1]).tolist()
        beside = {"median_cm": median, "worst_cm": worst}
        yield Row(f"hands, feet, head from {what}, sent clean: p99", p99, "cm", 5, beside=beside)
    if inside := link.summary.get("latency_ms"):
        yield Row("latency by its own clock: median", inside["median"], "ms", beside=inside)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["latency", "soak"])
    parser.add_argument("--character", default="builtin:heavy")
    parser.add_argument("--frames", type=int, help="2,400 for each latency, or 72,000 for the soak")
    parser.add_argument("--fast", action="store_true", help="soak: send as each pose comes back")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    hardware, rows = machine(), []
    for row in {"latency": latency, "soak": soak}[options.what](options):
        rows.append(row)
        print("\n".join(row.lines()), file=sys.stderr if options.json else sys.stdout, flush=True)
    report = {"machine": hardware, "rows": [asdict(row) for row in rows]}
    print(json.dumps(report) if options.json else hardware)
    sys.exit(any(row.verdict == "FAIL" for row in rows))


if __name__ == "__main__":
    main()
