//! A 32-bit address space of separate objects.
//!
//! Objects lie apart, and an address is not reused until all others have been, so that an access
//! which strays or comes too late finds nothing there.

use std::collections::BTreeMap;

use super::value::Byte;
use super::{Stepped, undefined, unsupported};
use crate::ir::{Align, GlobalId};

const LOWEST: u64 = 0x1_0000;
const HIGHEST: u64 = 0xf000_0000;
const GAP: u64 = 64;
const CAPACITY: u64 = 256 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemoryOwner {
    Variable,
    Constant,
    Stack,
    Heap,
    /// A function, a label or a variable of some other module: only its address is known.
    Symbol(GlobalId),
}

struct MemoryObject {
    owner: MemoryOwner,
    bytes: Vec<Byte>,
}

#[derive(Default)]
pub struct Memory {
    objects: BTreeMap<u32, MemoryObject>,
    next: u64,
    used: u64,
}

impl Memory {
    /// The bytes start as zeros, which is one of the things that `undef` may be.
    pub fn allocate(&mut self, owner: MemoryOwner, size: u32, align: Align) -> Stepped<u32> {
        let extent = u64::from(size) + GAP;
        let mut laps = 0;
        while self.used + extent <= CAPACITY && laps < 2 {
            let start = self.next.max(LOWEST).next_multiple_of(align.bytes().max(16).into());
            if start + extent > HIGHEST {
                (self.next, laps) = (0, laps + 1);
                continue;
            }
            let below = self.objects.range(..(start + extent) as u32).next_back();
            self.next = below.map_or(0, |(&base, object)| u64::from(base) + object.bytes.len() as u64 + GAP);
            if self.next <= start {
                (self.next, self.used) = (start + extent, self.used + extent);
                self.objects.insert(start as u32, MemoryObject { owner, bytes: vec![Some(0); size as usize] });
                return Ok(start as u32);
            }
        }
        unsupported(format_args!("a program that needs more than {} MiB of memory", CAPACITY >> 20))
    }

    pub fn allocate_copy(&mut self, owner: MemoryOwner, bytes: &[Byte], align: Align) -> Stepped<u32> {
        let address = self.allocate(owner, bytes.len() as u32, align)?;
        self.write(address, bytes)?;
        Ok(address)
    }

    /// Ends the life of the object that starts at `address`, and gives what it held.
    pub fn release(&mut self, owner: MemoryOwner, address: u32) -> Stepped<Vec<Byte>> {
        match self.objects.remove(&address) {
            Some(object) if object.owner == owner => {
                self.used -= object.bytes.len() as u64 + GAP;
                Ok(object.bytes)
            }
            _ => undefined(format_args!("{address:#x} is freed, but is not a live allocation")),
        }
    }

    pub fn make_constant(&mut self, address: u32) {
        self.objects.entry(address).and_modify(|object| object.owner = MemoryOwner::Constant);
    }

    pub fn symbol_at(&self, address: u32) -> Option<GlobalId> {
        match self.objects.get(&address)?.owner {
            MemoryOwner::Symbol(id) => Some(id),
            _ => None,
        }
    }

    /// The base of the object that holds all `size` bytes at `address`.
    fn find(&self, address: u32, size: usize, access: &str) -> Stepped<u32> {
        let nearest = self.objects.range(..=address).next_back();
        match nearest.map(|(&base, object)| (base, u64::from(address - base), object.bytes.len() as u64, object.owner))
        {
            Some((_, ..GAP, _, MemoryOwner::Symbol(_))) => {
                unsupported(format_args!("a {access} of memory outside the module"))
            }
            Some((base, offset, len, _)) if offset + size as u64 <= len => Ok(base),
            Some((_, offset, len, _)) if offset < len + GAP / 2 => {
                undefined(format_args!("{size}-byte {access} at offset {offset} of an object of size {len}"))
            }
            _ => undefined(format_args!("{size}-byte {access} at {address:#x}, which is in no live object")),
        }
    }

    pub fn read(&self, address: u32, size: u32) -> Stepped<&[Byte]> {
        if size == 0 {
            return Ok(&[]);
        }
        let base = self.find(address, size as usize, "read")?;
        Ok(&self.objects[&base].bytes[(address - base) as usize..][..size as usize])
    }

    fn bytes_mut(&mut self, address: u32, size: usize) -> Stepped<&mut [Byte]> {
        if size == 0 {
            return Ok(&mut []);
        }
        let base = self.find(address, size, "write")?;
        match self.objects.get_mut(&base) {
            Some(object) if object.owner != MemoryOwner::Constant => {
                Ok(&mut object.bytes[(address - base) as usize..][..size])
            }
            _ => undefined("write to a constant"),
        }
    }

    pub fn write(&mut self, address: u32, bytes: &[Byte]) -> Stepped<()> {
        self.bytes_mut(address, bytes.len()).map(|place| place.copy_from_slice(bytes))
    }

    pub fn fill(&mut self, address: u32, byte: Byte, size: u32) -> Stepped<()> {
        self.bytes_mut(address, size as usize).map(|place| place.fill(byte))
    }

    pub fn copy(&mut self, to: u32, from: u32, size: u32, may_overlap: bool) -> Stepped<()> {
        if !may_overlap && to != from && to.abs_diff(from) < size {
            return undefined("the source and destination of a memcpy overlap");
        }
        let bytes = self.read(from, size)?.to_vec();
        self.write(to, &bytes)
    }

    /// Bytes that the C library looks at, so none may be poison.
    pub fn read_plain(&self, address: u32, size: u32) -> Stepped<Vec<u8>> {
        let bytes = self.read(address, size)?.iter().copied().collect::<Option<_>>();
        bytes.map_or_else(|| undefined("the C library reads poison"), Ok)
    }

    pub fn write_plain(&mut self, address: u32, bytes: &[u8]) -> Stepped<()> {
        self.write(address, &bytes.iter().copied().map(Some).collect::<Vec<_>>())
    }

    /// The bytes before the first zero, but at most `limit`.
    pub fn read_string(&self, address: u32, limit: u32) -> Stepped<Vec<u8>> {
        self.read_until(0, address, limit)
    }

    /// The bytes before the first `end`, but at most `limit`. Nothing past it is read.
    pub fn read_until(&self, end: u8, address: u32, limit: u32) -> Stepped<Vec<u8>> {
        let bytes = (0..limit).map(|index| Ok(self.read_plain(address + index, 1)?[0]));
        bytes.take_while(|byte| !matches!(*byte, Ok(byte) if byte == end)).collect()
    }
}
