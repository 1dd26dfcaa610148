//! A function that is ready to be placed in a file.

use crate::debug::FunctionInfo;
use crate::ir::{GlobalId, Module};
use crate::x86::listing::{Constant, Label, Listing, Target};

/// Anything in the output that has an address.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Symbol {
    Global(GlobalId),
    /// A second name for a definition, which no other module can take over.
    LocalAlias(GlobalId),
    /// The word in which Windows puts the address of a global from a DLL.
    Import(GlobalId),
    /// This module's code for a function, even if another definition wins at link time.
    Start(GlobalId),
    /// The end of that code.
    End(GlobalId),
    /// A place in a function that debug information names. Only text has them.
    Mark(GlobalId, u32),
    /// A label in a function. Only text has names for them.
    Label(GlobalId, Label),
    /// A function's first jump table.
    Tables(GlobalId),
    /// A function's exception table.
    Exceptions(GlobalId),
    /// The code by which a function with funclets reaches its personality.
    Handler(GlobalId),
    /// One of a function's constants.
    Constant(GlobalId, u32),
    /// A word that holds a global's address, for read-only tables in position-independent code.
    Pointer(GlobalId),
    GlobalOffsetTable,
    /// The start of one of the debug sections.
    Section(u32),
    /// The start of a section that the system's assembler made.
    Foreign(u32),
}

impl Symbol {
    /// What an operand in `function` names. A jump table has no symbol of its own.
    pub fn of(target: Target, function: GlobalId) -> Option<Self> {
        match target {
            Target::Global(id) => Some(Self::Global(id)),
            Target::Label(label) => Some(Self::Label(function, label)),
            Target::Constant(index) => Some(Self::Constant(function, index)),
            Target::Exceptions => Some(Self::Exceptions(function)),
            Target::None | Target::Table(_) => None,
        }
    }
}

/// What a field wants of a symbol. Each object format has its own numbers for those that it knows.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FixupKind {
    Absolute,
    Absolute16,
    Absolute8,
    /// Its distance from the start of the field.
    Relative,
    Relative16,
    Relative8,
    /// Its distance from the start of its section in the linked file.
    SectionOffset,
    /// The number of that section, in 16 bits.
    SectionIndex,
    /// Its distance from the start of the executable or DLL.
    ImageOffset,
    /// Its number in the object's symbol table.
    SymbolIndex,
    /// The distance from the field to the global offset table.
    GotDistance,
    /// [`Self::Got`], in an instruction that the linker may turn into a direct reference.
    RelaxableGot,
    // These are named after the assembler's suffixes.
    Plt,
    Got,
    GotOff,
    TlsGd,
    TlsLdm,
    DtpOff,
    GotNtpOff,
    IndNtpOff,
    NtpOff,
    /// Any other relocation that the system's assembler made.
    Native(u16),
}

impl FixupKind {
    /// The bytes of the field.
    pub fn size(self) -> usize {
        match self {
            Self::Absolute8 | Self::Relative8 => 1,
            Self::Absolute16 | Self::Relative16 | Self::SectionIndex => 2,
            _ => 4,
        }
    }
}

/// A field that needs a symbol's address. The field itself holds the addend.
#[derive(Clone, Copy, Debug)]
pub struct Fixup {
    pub offset: u32,
    pub kind: FixupKind,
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
    pub fn refer(&mut self, kind: FixupKind, symbol: Symbol, addend: u32) {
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
    /// What inline assembly needs of the code's address.
    pub align: u32,
    pub constants: Vec<Constant>,
    pub tables: Part,
    pub exceptions: Part,
    /// Its entry in `.eh_frame`. Text has directives in the code instead.
    pub frame: Part,
    /// Present if it has an exception table.
    pub personality: Option<GlobalId>,
    /// What it registers with Windows as its exception handler.
    pub handler: Option<Symbol>,
    pub type_infos: Vec<GlobalId>,
    /// The symbols within the code, with their offsets. Text has labels instead.
    pub labels: Vec<(Symbol, u32)>,
    pub debug: Option<Box<FunctionInfo>>,
    /// Its listing, if its inline assembly is not yet encoded, and so neither is anything else.
    pub waiting: Option<Box<Listing>>,
}

impl Compiled {
    pub(super) fn new(id: GlobalId, listing: &Listing, module: &Module, debug: Option<Box<FunctionInfo>>) -> Self {
        let personality = super::exceptions::personality(listing, module);
        Self {
            id,
            code: Part::default(),
            constants: listing.constants.clone(),
            tables: Part::default(),
            exceptions: Part::default(),
            frame: Part::default(),
            personality,
            handler: listing.funclet_table.as_ref().map(|table| match table.handler {
                crate::ir::TableWord::Global(personality) => Symbol::Global(personality),
                _ => Symbol::Handler(id),
            }),
            type_infos: listing.type_infos.iter().flatten().copied().collect(),
            labels: Vec::new(),
            align: 1,
            debug,
            waiting: None,
        }
    }
}
