//! The debug metadata that line tables need. Nodes are known by their numbers, and read on demand.

use super::Name;

/// `!DILocation`
#[derive(Clone, Copy)]
pub struct Location {
    /// Zero for code that belongs to no line.
    pub line: u32,
    pub column: u32,
    pub scope: u32,
    /// The location of the call that this code replaced.
    pub inlined_at: Option<u32>,
}

/// A lexical block, or a `!DISubprogram`.
#[derive(Clone, Copy)]
pub struct Scope {
    pub file: Option<u32>,
    /// Absent for a subprogram.
    pub parent: Option<u32>,
}

#[derive(Default, Debug)]
pub struct Subprogram<'a> {
    pub name: Name<'a>,
    pub linkage_name: Name<'a>,
    pub file: Option<u32>,
    pub line: u32,
    /// The line where its body opens.
    pub scope_line: u32,
    pub unit: Option<u32>,
}

impl Subprogram<'_> {
    pub fn into_owned(self) -> Subprogram<'static> {
        let (name, linkage_name) = (self.name.into_owned().into(), self.linkage_name.into_owned().into());
        Subprogram { name, linkage_name, ..self }
    }
}

#[derive(Default)]
pub struct File<'a> {
    pub name: Name<'a>,
    pub directory: Name<'a>,
}

/// `!DICompileUnit`
#[derive(Default)]
pub struct Unit<'a> {
    /// As `DW_LANG_C11`.
    pub language: &'a [u8],
    pub file: Option<u32>,
    /// False if its locations are only for the optimiser's remarks.
    pub is_emitted: bool,
}

/// Each method gives `None` for a node of another kind; code that refers to one gets no line.
pub trait Metadata: Sync {
    fn location(&self, node: u32) -> Option<Location>;
    fn scope(&self, node: u32) -> Option<Scope>;
    fn subprogram(&self, node: u32) -> Option<Subprogram<'_>>;
    fn file(&self, node: u32) -> Option<File<'_>>;
    fn unit(&self, node: u32) -> Option<Unit<'_>>;
}
