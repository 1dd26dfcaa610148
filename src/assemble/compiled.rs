//! A function that is ready to be placed in a file.

use object::elf::RelocationType;

use crate::ir::GlobalId;
use crate::x86::listing::{Constant, Listing};

/// Anything in the output that has an address.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Symbol {
    Global(GlobalId),
    /// This module's code for a function, even if another definition wins at link time.
    Start(GlobalId),
    /// The end of that code.
    End(GlobalId),
    /// A function's first jump table.
    Tables(GlobalId),
    /// A function's exception table.
    Exceptions(GlobalId),
    /// One of a function's constants.
    Constant(GlobalId, u32),
    /// A word that holds a global's address, for read-only tables in position-independent code.
    Pointer(GlobalId),
    GlobalOffsetTable,
}

/// A field that needs a symbol's address. As everywhere in i386 ELF, the field holds the addend.
#[derive(Clone, Copy, Debug)]
pub struct Fixup {
    pub offset: u32,
    pub kind: RelocationType,
    pub symbol: Symbol,
}

/// What a function adds to one section: either bytes, or lines of text and no fixups.
#[derive(Default, Debug)]
pub struct Part {
    pub bytes: Vec<u8>,
    pub fixups: Vec<Fixup>,
}

impl Part {
    /// Appends four bytes that refer to `symbol`.
    pub fn refer(&mut self, kind: RelocationType, symbol: Symbol, addend: u32) {
        self.fixups.push(Fixup { offset: self.bytes.len() as u32, kind, symbol });
        self.bytes.extend(addend.to_le_bytes());
    }

    /// Adds to the four bytes at `offset`.
    pub fn add(&mut self, offset: u32, amount: u32) {
        let field = self.bytes[offset as usize..].first_chunk_mut().expect("the field was written");
        *field = u32::from_le_bytes(*field).wrapping_add(amount).to_le_bytes();
    }
}

#[derive(Debug)]
pub struct Compiled {
    pub id: GlobalId,
    pub code: Part,
    pub constants: Vec<Constant>,
    pub tables: Part,
    pub exceptions: Part,
    /// Its entry in `.eh_frame`. Text has directives in the code instead.
    pub frame: Part,
    /// Present if it has an exception table.
    pub personality: Option<GlobalId>,
    pub type_infos: Vec<GlobalId>,
    /// The offset of each `blockaddress`. Text has labels in the code instead.
    pub block_addresses: Vec<(GlobalId, u32)>,
}

impl Compiled {
    pub(super) fn new(id: GlobalId, listing: &Listing) -> Self {
        let personality = listing.personality.filter(|_| !listing.call_sites.is_empty());
        Self {
            id,
            code: Part::default(),
            constants: listing.constants.clone(),
            tables: Part::default(),
            exceptions: Part::default(),
            frame: Part::default(),
            personality,
            type_infos: listing.type_infos.iter().flatten().copied().collect(),
            block_addresses: Vec::new(),
        }
    }
}
