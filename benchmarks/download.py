"""Download the public files that benchmarks and tests use. data.tsv has their credits and licences.

A copy is written only if its hash is the listed one. A take that was converted has no hash of its
source on record: it is fetched unchecked and converted again, which gives the same motion in other
bytes. Files that were made by script cannot be had. A file that is there is never replaced.

Exit status: 0 when all that can be had is there, 1 when something failed.
"""

import argparse
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Sequence
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote
from urllib.request import Request, urlopen

import jostle
from benchmarks.data import Listed, add_data_option, listed
from jostle._io.atomic import STATE, write_whole

_FILES, _API = "https://raw.githubusercontent.com", "https://api.github.com"
_TIMEOUT_S = 60
_FAILURES = (OSError, HTTPException, jostle.JostleError)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.download", description=__doc__)
    parser.add_argument("words", nargs="*", metavar="WORD", help="only files with one in the name")
    add_data_option(parser)
    parser.add_argument("--mirror", metavar="URL", help="a server laid out as GitHub's two are")
    options = parser.parse_args(argv)
    words = options.words or [""]
    chosen = [file for file in listed().values() if any(word in file.name for word in words)]
    if not chosen:
        parser.error(f"no file in data.tsv has {' or '.join(words)} in its name")
    outcomes: Counter[str] = Counter()
    for file in chosen:
        try:
            outcome, detail = _get(file, options.data, options.mirror), file.licence
        except _FAILURES as error:
            outcome, detail = "failed", str(error)
        outcomes[outcome] += 1
        print(f"{file.name}: {outcome} ({detail})", file=sys.stderr)
    print(f"{options.data}: {'; '.join(f'{count} {what}' for what, count in outcomes.items())}")
    return int("failed" in outcomes)


def _get(file: Listed, folder: Path, mirror: str | None) -> str:
    path = folder / file.name
    if path.exists():
        if file.origin == "copy" and not file.is_in(folder):
            raise jostle.JostleError("another file is in its place; move that away")
        return "already there"
    if file.origin == "made":
        return "not to be had"
    newest = f"{mirror or _FILES}/{file.repository}/HEAD/{quote(file.path)}"
    if file.origin == "converted":
        content, outcome = _as_bvh(_read(newest)), "converted from an unchecked source"
    else:
        by_content = f"{mirror or _API}/repos/{file.repository}/git/blobs/{file.blob}"
        content, outcome = _checked(file, (newest, by_content)), "downloaded and checked"
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, content, STATE)
    return outcome


def _checked(file: Listed, addresses: Sequence[str]) -> bytes:
    """The second address is rationed by the hour, so it serves only where the first fails."""
    reasons = []
    for address in addresses:
        try:
            if file.matches(content := _read(address)):
                return content
            reasons.append(f"{address} has another hash")
        except _FAILURES as error:
            reasons.append(f"{address}: {error}")
    raise jostle.JostleError("; ".join(reasons))


def _read(address: str) -> bytes:
    request = Request(address, headers={"Accept": "application/vnd.github.raw+json"})
    with urlopen(request, timeout=_TIMEOUT_S) as response:
        return response.read()


def _as_bvh(fbx: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as name, warnings.catch_warnings(action="ignore"):
        source, result = Path(name, "take.fbx"), Path(name, "take.bvh")
        source.write_bytes(fbx)
        jostle.save(jostle.load(source), result)
        return result.read_bytes()


if __name__ == "__main__":
    sys.exit(main())
