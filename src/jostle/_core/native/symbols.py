"""What an object file needs from outside. LLVM links a missing symbol to a crash, so ask first."""

import struct

_ELF, _MACH_O = b"\x7fELF\x02\x01", b"\xcf\xfa\xed\xfe"  # both 64-bit and little-endian
_SYMBOL_TABLE = 2  # SHT_SYMTAB and LC_SYMTAB alike


def needed_symbols(image: bytes) -> set[str]:
    """The undefined symbols, by their C names. LLVM's JIT makes ELF on Windows too.

    Raises:
        ValueError: It is another kind of file.
    """
    if image.startswith(_ELF):
        return _elf(image) - {"", "_GLOBAL_OFFSET_TABLE_"}  # the linker makes that one
    if image.startswith(_MACH_O):
        return {name.removeprefix("_") for name in _mach_o(image)}
    raise ValueError("the object file is neither 64-bit ELF nor Mach-O")


def _elf(image: bytes) -> set[str]:
    first, size, count = struct.unpack_from("<Q10xHH", image, 40)
    sections = [struct.unpack_from("<4xI16xQQI", image, first + i * size) for i in range(count)]
    return {
        _name(image, sections[strings][1] + name)
        for kind, start, length, strings in sections
        if kind == _SYMBOL_TABLE
        for name, section in struct.iter_unpack("<I2xH16x", image[start : start + length])
        if section == 0
    }


def _mach_o(image: bytes) -> set[str]:
    names, at = set(), 32
    for _ in range(struct.unpack_from("<I", image, 16)[0]):
        command, size = struct.unpack_from("<II", image, at)
        if command == _SYMBOL_TABLE:
            start, count, strings = struct.unpack_from("<III", image, at + 8)
            for name, kind, value in struct.iter_unpack("<IB3xQ", image[start:][: 16 * count]):
                # With a value it is a common symbol, which the linker makes room for.
                if kind & 0xEE == 0 and value == 0:
                    names.add(_name(image, strings + name))
        at += size
    return names


def _name(image: bytes, start: int) -> str:
    return image[start : image.index(b"\0", start)].decode()
