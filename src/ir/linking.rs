//! What a module tells the linker, beyond its symbols' linkage.

use super::metadata::{MdNode, MdValue, NodeId};
use super::{CallConv, Fault, Global, GlobalId, Result};

/// Which of several comdats of one name the linker keeps. ELF has only the first two.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ComdatKind {
    Any,
    NoDeduplicate,
    ExactMatch,
    Largest,
    SameSize,
}

impl ComdatKind {
    pub const NAMES: [(Self, &str); 6] = [
        (Self::Any, "any"),
        (Self::NoDeduplicate, "nodeduplicate"),
        (Self::ExactMatch, "exactmatch"),
        (Self::Largest, "largest"),
        (Self::SameSize, "samesize"),
        (Self::NoDeduplicate, "noduplicates"),
    ];
}

/// It means nothing on ELF.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum DllStorage {
    #[default]
    None,
    Import,
    Export,
}

/// What few globals have.
#[derive(Clone, Default, Debug)]
pub struct Annotations {
    /// For COFF: a convention that shows in the function's name, and the bytes of its parameters.
    pub decoration: Option<(CallConv, u32)>,
    /// `!associated`: the linker keeps this global only with that one.
    pub associated: Option<GlobalId>,
    /// `!exclude`: its section is for tools, and stays out of the program.
    pub excluded: bool,
    /// `!absolute_symbol`: its address is a number, wherever the program is loaded.
    pub absolute: bool,
    /// `dso_local_equivalent` names it, so a distance to it may be to its entry in the PLT.
    pub has_local_equivalent: bool,
    /// The nodes of `!associated` and `!func_sanitize`, while the module is being read.
    pub unread_association: Option<NodeId>,
    pub unread_prefix: Option<NodeId>,
}

/// The module flags `stack-protector-guard` and its kin, which override the system's choice.
#[derive(Clone, Default, Debug)]
pub struct GuardFlags {
    /// `global` or `tls`.
    pub in_variable: Option<bool>,
    /// The segment is fs, and not gs.
    pub in_fs: bool,
    pub offset: Option<i32>,
    /// The variable, or in a segment the symbol whose value is the offset.
    pub symbol: Option<Box<str>>,
}

impl Global<'_> {
    /// Notes one of a global's attachments. A node may name globals, so it is read only once all are known.
    pub fn attach(&mut self, kind: &[u8], node: NodeId) {
        match kind {
            b"exclude" => self.annotate().excluded = true,
            b"absolute_symbol" => self.annotate().absolute = true,
            b"associated" => self.annotate().unread_association = Some(node),
            b"func_sanitize" => self.annotate().unread_prefix = Some(node),
            _ => {}
        }
    }

    /// `!func_sanitize`: a signature and the hash of the function's type, which its callers check.
    pub fn set_sanitizer_prefix(&self, node: &MdNode) -> Result<()> {
        let [(_, MdValue::Int(signature)), (_, MdValue::Int(hash))] = node.fields[..] else {
            return Err(Fault::at(node.id, "!func_sanitize with other than two numbers is not supported"));
        };
        self.prefix.get_or_init(|| [signature as u32, hash as u32]);
        Ok(())
    }
}
