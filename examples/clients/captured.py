"""Prints what your client sent to your test node, from the msgs_recv.dat that `bitcoind -capturemessages` wrote.

Usage: captured.py filters FILE   each BIP37 filter in hex, for `filterlab bip37 audit`
       captured.py blocks FILE    the hash of each block that it asked for, for `filterlab bip158 audit`
"""

import struct
import sys
from collections.abc import Iterator
from pathlib import Path

# Before each message: the time, its type and its length.
HEAD = struct.Struct("<q12sI")
# One item of a getdata: its type, and a hash.
ITEM = struct.Struct("<I32s")
BLOCK_TYPES = (2, 0x4000_0002)


def payloads(capture: bytes, wanted: bytes) -> Iterator[bytes]:
    at = 0
    while at < len(capture):
        start = at + HEAD.size
        if start > len(capture):
            sys.exit("the capture is cut short")
        _, kind, length = HEAD.unpack_from(capture, at)
        at = start + length
        if at > len(capture):
            sys.exit("the capture is cut short")
        if kind.rstrip(b"\0") == wanted:
            yield capture[start:at]


def filters(capture: bytes) -> list[str]:
    return [payload.hex() for payload in payloads(capture, b"filterload")]


def blocks(capture: bytes) -> list[str]:
    # The count that stands before the items is shorter than one of them.
    lists = (payload[len(payload) % ITEM.size :] for payload in payloads(capture, b"getdata"))
    items = (item for one in lists for item in ITEM.iter_unpack(one))
    return [block[::-1].hex() for kind, block in items if kind in BLOCK_TYPES]


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["filters", file]:
            lines = filters(Path(file).read_bytes())
        case ["blocks", file]:
            lines = blocks(Path(file).read_bytes())
        case _:
            sys.exit(__doc__)
    if not lines:
        sys.exit(f"the capture holds no {sys.argv[1]}")
    print("\n".join(lines))
