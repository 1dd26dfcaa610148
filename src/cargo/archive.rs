//! Static libraries in GNU ar's format, which rustc writes for ELF and for MinGW.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use object::read::archive::ArchiveFile;
use object::read::coff::CoffFile;
use object::read::elf::ElfFile32;
use object::{LittleEndian, Object, ObjectSymbol};

use super::units::Unit;
use crate::cli::files;
use crate::read::is_bitcode;

const HEADER_BYTES: usize = 60;

pub struct Archive<'a> {
    pub members: Vec<ArchiveMember<'a>>,
    file: ArchiveFile<'a>,
}

pub struct ArchiveMember<'a> {
    pub name: String,
    pub data: Cow<'a, [u8]>,
    /// Where its bytes were in the archive as it was read, whose index has its symbols.
    origin: Option<u64>,
}

impl<'a> ArchiveMember<'a> {
    pub fn new(name: String, data: impl Into<Cow<'a, [u8]>>) -> Self {
        Self { name, data: data.into(), origin: None }
    }
}

impl<'a> Archive<'a> {
    pub fn parse(bytes: &'a [u8], path: &Path) -> Result<Self, String> {
        let read = || {
            let file = ArchiveFile::parse(bytes)?;
            let member = |member: object::Result<object::read::archive::ArchiveMember<'a>>| {
                let member = member?;
                let name = String::from_utf8_lossy(member.name()).into_owned();
                Ok(ArchiveMember { name, data: member.data(bytes)?.into(), origin: Some(member.file_range().0) })
            };
            Ok(Self { members: file.members().map(member).collect::<object::Result<_>>()?, file })
        };
        read().map_err(|error: object::Error| format!("cannot read the library '{}': {error}", path.display()))
    }

    /// Removes the members that are bitcode.
    pub fn take_bitcode(&mut self) -> Vec<Unit<'a>> {
        let mut units = Vec::new();
        self.members.retain_mut(|member| match member.data {
            Cow::Borrowed(bitcode) if is_bitcode(bitcode) => {
                units.push(Unit { name: std::mem::take(&mut member.name), bitcode });
                false
            }
            _ => true,
        });
        units
    }

    pub fn write(&self, path: &Path) -> Result<(), String> {
        let symbols = self.symbols().map_err(|error| format!("cannot index '{}': {error}", path.display()))?;
        files::write_with(path, &|file| self.write_to(&mut BufWriter::with_capacity(1 << 16, file), &symbols), false)
    }

    /// What each member defines.
    fn symbols(&self) -> object::Result<Vec<Vec<&[u8]>>> {
        let mut indexed = HashMap::<u64, Vec<&[u8]>>::new();
        for symbol in self.file.symbols()?.into_iter().flatten() {
            let symbol = symbol?;
            indexed.entry(self.file.member(symbol.offset())?.file_range().0).or_default().push(symbol.name());
        }
        let of_member = |member| match member {
            &ArchiveMember { origin: Some(origin), .. } => Ok(indexed.remove(&origin).unwrap_or_default()),
            ArchiveMember { data, .. } if data.starts_with(b"\x7fELF") => {
                defined(&ElfFile32::<LittleEndian>::parse(&**data)?)
            }
            ArchiveMember { data, .. } => defined(&CoffFile::<&[u8]>::parse(data)?),
        };
        self.members.iter().map(of_member).collect()
    }

    /// First comes the index, then the table of names, and then the members.
    fn write_to(&self, out: &mut impl Write, symbols: &[Vec<&[u8]>]) -> io::Result<()> {
        let stored = |size: usize| HEADER_BYTES + size.next_multiple_of(2);
        let names: String = self.members.iter().flat_map(|member| [&member.name, "/\n"]).collect();
        let all = || symbols.iter().flatten();
        let spellings: Vec<u8> = all().flat_map(|symbol| symbol.iter().copied().chain([0])).collect();
        let word = |number: usize| u32::try_from(number).map(u32::to_be_bytes).map_err(|_| io::ErrorKind::FileTooLarge);
        let mut index = word(all().count())?.to_vec();
        let mut offset = "!<arch>\n".len() + stored(4 + 4 * all().count() + spellings.len()) + stored(names.len());
        for (member, symbols) in self.members.iter().zip(symbols) {
            index.extend(word(offset)?.repeat(symbols.len()));
            offset += stored(member.data.len());
        }
        index.extend(spellings);

        out.write_all(b"!<arch>\n")?;
        let mut entry = |name: &str, data: &[u8]| {
            writeln!(out, "{name:16}{:<12}{:<6}{:<6}{:<8}{:<10}`", 0, 0, 0, 644, data.len())?;
            out.write_all(data).and_then(|()| out.write_all(&b"\n"[..data.len() % 2]))
        };
        entry("/", &index)?;
        entry("//", names.as_bytes())?;
        let mut name_offset = 0;
        for member in &self.members {
            entry(&format!("/{name_offset}"), &member.data)?;
            name_offset += member.name.len() + "/\n".len();
        }
        out.flush()
    }
}

fn defined<'a>(file: &impl Object<'a>) -> object::Result<Vec<&'a [u8]>> {
    file.symbols()
        .filter(|symbol| symbol.is_global() && !symbol.is_undefined())
        .map(|symbol| symbol.name_bytes())
        .collect()
}
