"""An ELF object, laid out in memory and relocated."""

import io
from dataclasses import dataclass

from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection
from elftools.elf.sections import SymbolTableSection

BASE = 0x1000_0000
# Each undefined symbol gets an address of its own from here on.
ELSEWHERE = 0x2000_0000
R_386_32, R_386_PC32, R_386_PLT32 = 1, 2, 4


@dataclass
class Image:
    contents: bytes
    addresses: dict[str, int]
    sizes: dict[str, int]
    relocated: list[int]

    def read(self, address: int, size: int) -> bytes:
        return self.contents[address - BASE : address - BASE + size] if address >= BASE else b""

    def identity(self, name: str) -> object:
        """Equal for functions of the same bytes. One that is relocated is equal to no other."""
        start, size = self.addresses[name], self.sizes[name]
        return object() if any(start <= at < start + size for at in self.relocated) else self.read(start, size)


def load(data: bytes) -> Image:
    """Each section stays at its offset in the file."""
    sections = list(ELFFile(io.BytesIO(data)).iter_sections())
    table = next(section for section in sections if isinstance(section, SymbolTableSection))
    symbols, contents = list(table.iter_symbols()), bytearray(data)
    addresses = [
        BASE + sections[symbol["st_shndx"]]["sh_offset"] + symbol["st_value"]
        if isinstance(symbol["st_shndx"], int)
        else ELSEWHERE + index
        for index, symbol in enumerate(symbols)
    ]
    relocated = []
    for section in sections:
        if isinstance(section, RelocationSection) and sections[section["sh_info"]].name.startswith(".text"):
            for relocation in section.iter_relocations():
                at = sections[section["sh_info"]]["sh_offset"] + relocation["r_offset"]
                origin = {R_386_32: 0, R_386_PC32: BASE + at, R_386_PLT32: BASE + at}[relocation["r_info_type"]]
                word = int.from_bytes(contents[at : at + 4], "little") + addresses[relocation["r_info_sym"]] - origin
                contents[at : at + 4] = (word % 2**32).to_bytes(4, "little")
                relocated.append(BASE + at)
    names = [symbol.name for symbol in symbols]
    sizes = {symbol.name: symbol["st_size"] for symbol in symbols}
    return Image(bytes(contents), dict(zip(names, addresses, strict=True)), sizes, relocated)
