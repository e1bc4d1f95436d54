"""mach_o.py PROCESSOR FILE: fails unless the file is a macOS program for that processor that starts on macOS 11."""

import struct
import sys
from pathlib import Path

MAGIC = 0xFEEDFACF
PROCESSORS = {"x86_64": 0x01000007, "arm64": 0x0100000C}
HEADER_SIZE = 32
BUILD_VERSION_COMMAND = 0x32
SIGNATURE_COMMAND = 0x1D
MACOS_11 = 11 << 16


def load_commands(program: bytes) -> dict[int, bytes]:
    (count,) = struct.unpack_from("<I", program, 16)
    commands = {}
    offset = HEADER_SIZE
    for _ in range(count):
        kind, size = struct.unpack_from("<II", program, offset)
        commands[kind] = program[offset : offset + size]
        offset += size
    return commands


def main(processor: str, path: str) -> None:
    program = Path(path).read_bytes()
    if struct.unpack_from("<II", program) != (MAGIC, PROCESSORS[processor]):
        sys.exit(f"{path} is not a macOS program for {processor}")
    commands = load_commands(program)
    (oldest_system,) = struct.unpack_from("<I", commands[BUILD_VERSION_COMMAND], 12)
    if oldest_system > MACOS_11:
        sys.exit(f"{path} asks for macOS {oldest_system >> 16}")
    if processor == "arm64" and SIGNATURE_COMMAND not in commands:
        sys.exit(f"{path} has no signature, and macOS starts no arm64 program without one")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
