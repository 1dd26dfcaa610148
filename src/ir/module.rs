//! Everything outside function bodies. Once indexed, a module is shared by all workers.

use std::borrow::Cow;
use std::ops::{Index, Range};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use super::{AliasTags, Align, Annotations, CallConv, CallFlags, ComdatKind, DllStorage, Pos, Types, Warnings};
use crate::config::{Config, FramePointer};
use crate::target::{FeatureEdits, Features, System};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ComdatId(u32);
entity_impl!(ComdatId, "comdat");

/// Unescaped, and not always UTF-8.
pub type Name<'a> = Cow<'a, [u8]>;

#[derive(Default, Debug)]
pub struct Module<'a> {
    pub source: &'a [u8],
    pub source_filename: Name<'a>,
    pub system: &'static System,
    pub types: Types,
    /// Empty unless the optimiser runs.
    pub alias_tags: AliasTags,
    pub globals: PrimaryMap<GlobalId, Global<'a>>,
    pub by_name: FxHashMap<Name<'a>, GlobalId>,
    /// The functions that have a body, in source order.
    pub definitions: Vec<GlobalId>,
    pub comdats: PrimaryMap<ComdatId, Comdat<'a>>,
    pub constructors: Vec<Structor>,
    pub destructors: Vec<Structor>,
    /// The lines of `module asm`, and where the first stands.
    pub asm: Option<(Pos, Vec<u8>)>,
    pub flags: ModuleFlags,
    /// The `!dbg` attachments of variables.
    pub debug_variables: Vec<(GlobalId, super::metadata::NodeId)>,
    /// `!llvm.linker.options` and `!llvm.dependent-libraries`, string by string.
    pub linker_options: Vec<Name<'a>>,
    pub dependent_libraries: Vec<Name<'a>>,
    pub warnings: Warnings,
    /// Some function is marked `"dontcall-error"` or `"dontcall-warn"`.
    pub forbids_calls: AtomicBool,
    /// Routines that generated code calls and the text does not name. They are numbered after
    /// `globals`, as workers ask for them, so their numbers must never reach the output.
    runtime: boxcar::Vec<Global<'static>>,
    runtime_by_name: Mutex<FxHashMap<Box<str>, GlobalId>>,
}

#[derive(Clone, Default, Debug)]
pub struct ModuleFlags {
    pub guard: super::linking::GuardFlags,
    pub pic: bool,
    pub pie: bool,
    pub codeview: bool,
    /// Another module may replace a definition that is not `dso_local`, with one that does something else.
    pub semantic_interposition: bool,
    /// `NumRegisterParameters`, which also applies to runtime routines.
    pub register_parameters: u32,
    /// `RtLibUseGOT`: call runtime routines through the GOT.
    pub no_plt: bool,
    pub cf_protection_branch: bool,
    pub cf_protection_return: bool,
    /// `override-stack-alignment`
    pub stack_align: Option<Align>,
}

#[derive(Clone, Debug)]
pub struct Global<'a> {
    /// Empty for a label; the digits, for one that is only numbered.
    pub name: Name<'a>,
    pub pos: Pos,
    pub kind: GlobalKind,
    pub linkage: Linkage,
    /// Every other definition of this name means the same, so this one may be inlined or read.
    pub odr: bool,
    /// Each module that uses it has a definition, so this one may be dropped if it is unused.
    pub linkonce: bool,
    pub visibility: Visibility,
    /// Stated, or implied by the linkage or visibility.
    pub dso_local: bool,
    /// `unnamed_addr`: equal constants may share their bytes.
    pub unnamed_addr: bool,
    /// Listed in `llvm.used`: the linker must keep it.
    pub retained: bool,
    /// Listed there or in `llvm.compiler.used`: it must reach the object as it is.
    pub compiler_used: bool,
    /// Its initialiser may be replaced before the program starts.
    pub externally_initialized: bool,
    pub tls: Option<TlsModel>,
    pub section: Option<Name<'a>>,
    pub comdat: Option<ComdatId>,
    pub dll: DllStorage,
    /// `!func_sanitize`: the words just before a function. Bitcode has them in the body, which a worker reads.
    pub prefix: std::sync::OnceLock<[u32; 2]>,
    pub annotations: Option<Box<Annotations>>,
    pub align: Align,
    /// The string attributes that are kept as they stand. Few symbols have any.
    pub strings: Option<Arc<StringAttributes>>,
}

/// Keys and their values.
pub type StringAttributes = Vec<(Box<[u8]>, Box<[u8]>)>;

#[derive(Clone, Debug)]
pub enum GlobalKind {
    /// `body` is the text of the definition, from `define` to its closing brace.
    Function {
        attrs: FunctionAttrs,
        body: Option<Range<Pos>>,
    },
    Variable {
        constant: bool,
        size: u32,
        init: Option<Box<Data>>,
    },
    /// Resolved to the end of any chain of aliases.
    Alias {
        target: GlobalId,
        offset: i32,
        size: u32,
        is_function: bool,
    },
    IFunc {
        resolver: GlobalId,
    },
    /// A `blockaddress`; [`super::Function::labels`] says of which block.
    Label {
        function: GlobalId,
    },
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Linkage {
    #[default]
    External,
    Private,
    Internal,
    /// Has a body that is checked, and never emitted.
    AvailableExternally,
    /// `linkonce`, `weak` and their `_odr` forms.
    Weak,
    Common,
    ExternWeak,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

/// From the most general to the most specific.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum TlsModel {
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

impl TlsModel {
    /// The most general has none.
    pub const NAMES: [(Self, &str); 3] =
        [(Self::LocalDynamic, "localdynamic"), (Self::InitialExec, "initialexec"), (Self::LocalExec, "localexec")];
}

#[derive(Clone, Debug)]
pub struct Comdat<'a> {
    pub name: Name<'a>,
    pub kind: ComdatKind,
}

/// An entry of `llvm.global_ctors` or `llvm.global_dtors`.
#[derive(Clone, Copy, Debug)]
pub struct Structor {
    pub priority: u32,
    pub function: GlobalId,
    pub associated: Option<GlobalId>,
}

/// An initialiser, laid out. Whatever no run covers is zero, so a huge empty array costs nothing.
#[derive(Clone, Default, Debug)]
pub struct Data {
    /// The bytes of all runs, end to end.
    pub bytes: Vec<u8>,
    /// Each run's offset in the variable and its length, in order.
    pub runs: Vec<(u32, u32)>,
    /// In order. A reference need not lie in a run, and its bytes there are zero.
    pub references: Vec<Reference>,
    /// The element size, if the type is an array of i8, i16 or i32: it may then be a string.
    pub char_size: Option<u8>,
}

impl Data {
    /// Places bytes after all earlier ones. Zeros alone make no run.
    pub fn write(&mut self, offset: u32, bytes: &[u8]) {
        /// A shorter stretch of zeros is not worth a new run.
        const GAP: u32 = 32;
        if bytes.iter().all(|&byte| byte == 0) {
            return;
        }
        match self.runs.last_mut() {
            Some((start, len)) if offset - (*start + *len) < GAP => {
                self.bytes.resize(self.bytes.len() + (offset - (*start + *len)) as usize, 0);
                *len = offset - *start + bytes.len() as u32;
            }
            _ => self.runs.push((offset, bytes.len() as u32)),
        }
        self.bytes.extend_from_slice(bytes);
    }
}

/// `target - minus + addend`, in `size` bytes at `offset`.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub offset: u32,
    pub size: u8,
    pub target: GlobalId,
    pub minus: Option<GlobalId>,
    pub addend: i32,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
    pub struct FunctionFlags: u64 {
        const OPT_NONE = 1 << 0;
        const OPT_SIZE = 1 << 1;
        const COLD = 1 << 2;
        const NO_RETURN = 1 << 3;
        const NO_UNWIND = 1 << 4;
        const UNWIND_TABLE = 1 << 5;
        const RETURNS_TWICE = 1 << 6;
        const NAKED = 1 << 7;
        const NO_BUILTIN = 1 << 8;
        /// `ssp`, `sspstrong` or `sspreq`.
        const STACK_PROTECTOR = 1 << 9;
        /// `sspreq`: even with nothing on the stack to overrun.
        const ALWAYS_PROTECT = 1 << 10;
        /// `"probe-stack"="inline-asm"`
        const PROBE_STACK = 1 << 11;
        /// `"stackrealign"`: callers may leave the stack aligned to only four bytes.
        const REALIGN_STACK = 1 << 12;
        const NO_CF_CHECK = 1 << 13;
        /// `nonlazybind`: call it through the GOT.
        const NO_PLT = 1 << 14;
        /// A string attribute asks for something at its entry or its returns.
        const HOOKED = 1 << 56;
        /// `fn_ret_thunk_extern`
        const RETURN_THUNK = 1 << 57;
        /// `"no_caller_saved_registers"`
        const SAVES_REGISTERS = 1 << 58;
        const NO_JUMP_TABLES = 1 << 18;
        const NO_TAIL_CALLS = 1 << 19;
        /// `noimplicitfloat`: no SSE register, unless the code has floats or vectors of its own.
        const NO_IMPLICIT_FLOAT = 1 << 20;
        /// `strictfp`: the rounding mode may not be the default.
        const STRICT_FP = 1 << 21;
        const NO_INLINE = 1 << 22;
        const ALWAYS_INLINE = 1 << 23;
        const INLINE_HINT = 1 << 24;
        /// `minsize`, which also sets [`Self::OPT_SIZE`].
        const MIN_SIZE = 1 << 25;
        const WILL_RETURN = 1 << 26;
        /// `noduplicate` or `convergent`.
        const NO_DUPLICATE = 1 << 27;
        /// `null_pointer_is_valid`
        const NULL_IS_VALID = 1 << 28;
        /// `noipa`: callers learn nothing from its body.
        const NO_IPA = 1 << 29;
    }
}

#[derive(Clone, Copy, Default, Debug)]
pub struct FunctionAttrs {
    pub flags: FunctionFlags,
    /// What holds of every call to it, such as its effects on memory.
    pub calls: CallFlags,
    pub frame_pointer: FramePointer,
    pub conv: CallConv,
    /// `alignstack`
    pub stack_align: Align,
    /// What `"target-cpu"` and `"target-features"` say.
    pub features: FeatureEdits,
}

impl<'a> Global<'a> {
    pub fn new(name: Name<'a>, pos: Pos, kind: GlobalKind) -> Self {
        Self {
            name,
            pos,
            kind,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dso_local: false,
            unnamed_addr: false,
            odr: false,
            linkonce: false,
            retained: false,
            compiler_used: false,
            externally_initialized: false,
            strings: None,
            tls: None,
            section: None,
            comdat: None,
            dll: DllStorage::None,
            prefix: Default::default(),
            annotations: None,
            align: Align::default(),
        }
    }

    pub fn annotate(&mut self) -> &mut Annotations {
        self.annotations.get_or_insert_default()
    }

    /// Whether this module's object holds it.
    pub fn is_defined(&self) -> bool {
        let declared =
            matches!(self.kind, GlobalKind::Function { body: None, .. } | GlobalKind::Variable { init: None, .. });
        !declared && self.linkage != Linkage::AvailableExternally
    }

    pub fn function_attrs(&self) -> FunctionAttrs {
        match self.kind {
            GlobalKind::Function { attrs, .. } => attrs,
            _ => FunctionAttrs::default(),
        }
    }

    /// Whether the definition may be left out when nothing in the module refers to it.
    pub fn is_discardable(&self) -> bool {
        let own = matches!(self.linkage, Linkage::Private | Linkage::Internal | Linkage::AvailableExternally);
        (own || self.linkonce) && !self.retained && !self.compiler_used
    }

    /// The value of a string attribute whose row keeps it.
    pub fn string_attribute(&self, key: &str) -> Option<&[u8]> {
        let (_, value) = self.strings.as_ref()?.iter().rfind(|(own, _)| **own == *key.as_bytes())?;
        Some(value)
    }

    pub fn number_attribute(&self, key: &str) -> Option<u32> {
        str::from_utf8(self.string_attribute(key)?).ok()?.parse().ok()
    }

    /// Whether, within this function, a call to `name` may be taken for the C library's function.
    pub fn allows_builtin(&self, name: &[u8]) -> bool {
        let mut keys = self.strings.iter().flat_map(|strings| strings.iter().map(|(key, _)| key));
        !self.function_flags().contains(FunctionFlags::NO_BUILTIN)
            && !keys.any(|key| key.strip_prefix(b"no-builtin-") == Some(name))
    }

    pub fn function_flags(&self) -> FunctionFlags {
        match self.kind {
            GlobalKind::Function { attrs, .. } => attrs.flags,
            _ => FunctionFlags::empty(),
        }
    }
}

impl Module<'_> {
    /// Whether the program may end up with a definition that means something else than this one.
    pub fn is_interposable(&self, id: GlobalId) -> bool {
        let global = &self[id];
        match global.linkage {
            Linkage::Weak | Linkage::Common | Linkage::ExternWeak if !global.odr => true,
            _ => self.flags.semantic_interposition && !global.dso_local,
        }
    }

    /// Whether debug information is written as CodeView, and not as DWARF.
    pub fn uses_codeview(&self) -> bool {
        self.flags.codeview && self.system.is_coff()
    }

    /// Whether code finds a global's address in the import table.
    #[inline]
    pub fn is_imported(&self, id: GlobalId) -> bool {
        self[id].dll == DllStorage::Import && self.system.is_coff() && !self[id].is_defined()
    }

    /// The symbol of a C library or libgcc routine: the module's own, if it has one of that name.
    pub fn runtime_symbol(&self, name: &str) -> GlobalId {
        if let Some(&declared) = self.by_name.get(name.as_bytes()) {
            return declared;
        }
        let mut known = self.runtime_by_name.lock().expect("declaring does not panic");
        if let Some(&id) = known.get(name) {
            return id;
        }
        let flags = if self.flags.no_plt { FunctionFlags::NO_PLT } else { FunctionFlags::empty() };
        let kind = GlobalKind::Function { attrs: FunctionAttrs { flags, ..FunctionAttrs::default() }, body: None };
        let index = self.runtime.push(Global::new(name.as_bytes().to_vec().into(), 0, kind));
        *known.entry(name.into()).or_insert(GlobalId::new(self.globals.len() + index))
    }

    /// What a function may use. As in llc, its own processor beats `-mcpu`, and `-mattr` beats all.
    pub fn features(&self, config: &Config, attrs: &FunctionAttrs) -> Features {
        let baseline = Features::baseline(self.system.freestanding);
        baseline.edited(config.processor).edited(attrs.features).edited(config.feature_edits).usable()
    }
}

impl<'a> Index<GlobalId> for Module<'a> {
    type Output = Global<'a>;

    #[inline]
    fn index(&self, id: GlobalId) -> &Global<'a> {
        self.globals.get(id).unwrap_or_else(|| &self.runtime[id.index() - self.globals.len()])
    }
}
