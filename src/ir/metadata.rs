//! Metadata as every reader presents it: nodes that are read on demand, from any thread.

use smallvec::SmallVec;

use super::{Fault, GlobalId, Name, Pos, Result};

/// A node is known by where it starts in the input, which is also what a fault in it points at.
pub type NodeId = Pos;

pub trait Metadata: Sync {
    fn node(&self, id: NodeId) -> Result<MdNode<'_>>;

    /// The members of a list such as `llvm.dbg.cu`.
    fn named(&self, name: &str) -> Result<Vec<NodeId>>;

    /// The nodes in a tuple. A null is left out.
    fn list(&self, id: NodeId) -> Result<SmallVec<[NodeId; 8]>> {
        let list = self.node(id)?;
        list.expect(MdKind::Tuple, "a list")?;
        Ok(list.operands().filter_map(MdValue::node).collect())
    }

    /// Nearly every instruction has a location, so a reader may know a quicker way to one.
    fn location(&self, id: NodeId) -> Result<SourceLocation> {
        SourceLocation::of(&self.node(id)?)
    }
}

macro_rules! spelled {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $($spelling:literal)|+,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum $name {
            $($variant,)*
            /// Any that says nothing to a debugger on this target.
            Other,
        }

        impl $name {
            pub fn from_text(text: &[u8]) -> Self {
                match text {
                    $($($spelling)|+ => Self::$variant,)*
                    _ => Self::Other,
                }
            }
        }
    };
}

spelled! {
    MdKind {
        Tuple = b"",
        Location = b"DILocation",
        Expression = b"DIExpression",
        File = b"DIFile",
        CompileUnit = b"DICompileUnit",
        Namespace = b"DINamespace",
        Module = b"DIModule",
        CommonBlock = b"DICommonBlock",
        Subprogram = b"DISubprogram",
        LexicalBlock = b"DILexicalBlock",
        LexicalBlockFile = b"DILexicalBlockFile",
        BasicType = b"DIBasicType" | b"DIFixedPointType",
        StringType = b"DIStringType",
        DerivedType = b"DIDerivedType",
        CompositeType = b"DICompositeType",
        SubroutineType = b"DISubroutineType",
        SubrangeType = b"DISubrangeType",
        Subrange = b"DISubrange",
        GenericSubrange = b"DIGenericSubrange",
        Enumerator = b"DIEnumerator",
        TemplateTypeParameter = b"DITemplateTypeParameter",
        TemplateValueParameter = b"DITemplateValueParameter",
        GlobalVariable = b"DIGlobalVariable",
        GlobalVariableExpression = b"DIGlobalVariableExpression",
        LocalVariable = b"DILocalVariable",
        Label = b"DILabel",
        ImportedEntity = b"DIImportedEntity",
    }
}

impl MdKind {
    pub fn is_type(self) -> bool {
        use MdKind::*;
        matches!(self, BasicType | StringType | DerivedType | CompositeType | SubroutineType | SubrangeType)
    }

    /// Whether declarations may stand in it. A lexical block is left out, since it has no entry of its own.
    pub fn is_scope(self) -> bool {
        use MdKind::*;
        self.is_type() || matches!(self, File | CompileUnit | Namespace | Module | CommonBlock | Subprogram)
    }
}

spelled! {
    /// The name of a field. The operands of a tuple or an expression have none.
    MdKey {
        Operand = b"",
        Align = b"align",
        Arg = b"arg",
        BaseType = b"baseType",
        CallingConvention = b"cc",
        Column = b"column",
        ContainingType = b"containingType" | b"vtableHolder",
        Count = b"count",
        Declaration = b"declaration",
        Defaulted = b"defaulted",
        Directory = b"directory",
        Discriminator = b"discriminator",
        Elements = b"elements",
        EmissionKind = b"emissionKind",
        Encoding = b"encoding",
        Entity = b"entity",
        Enums = b"enums",
        ExportSymbols = b"exportSymbols",
        Expr = b"expr",
        ExtraData = b"extraData",
        File = b"file",
        Filename = b"filename",
        Flags = b"flags",
        Globals = b"globals",
        Imports = b"imports",
        InlinedAt = b"inlinedAt",
        IsDefinition = b"isDefinition",
        IsLocal = b"isLocal",
        IsUnsigned = b"isUnsigned",
        Language = b"language",
        Line = b"line",
        LinkageName = b"linkageName",
        LowerBound = b"lowerBound",
        Name = b"name",
        Offset = b"offset",
        Producer = b"producer",
        RetainedNodes = b"retainedNodes",
        RetainedTypes = b"retainedTypes",
        Scope = b"scope",
        ScopeLine = b"scopeLine",
        Size = b"size",
        SourceLanguageName = b"sourceLanguageName",
        SpFlags = b"spFlags",
        Stride = b"stride",
        Tag = b"tag",
        TemplateParams = b"templateParams",
        Type = b"type",
        Types = b"types",
        Unit = b"unit",
        UpperBound = b"upperBound",
        Value = b"value",
        Var = b"var",
        VirtualIndex = b"virtualIndex",
    }
}

#[derive(Clone, PartialEq, Debug)]
pub enum MdValue<'a> {
    /// Also a constant that is neither a number nor a global's address.
    Null,
    Node(NodeId),
    /// A number, a typed constant with its sign extended, a float's bits, or LLVM's number for a word.
    Int(i128),
    String(Name<'a>),
    Global(GlobalId),
}

impl MdValue<'_> {
    pub fn node(&self) -> Option<NodeId> {
        if let Self::Node(id) = *self { Some(id) } else { None }
    }

    pub fn int(&self) -> Option<i128> {
        if let Self::Int(int) = *self { Some(int) } else { None }
    }
}

/// A field that is left out counts as zero, empty or null. `isDefinition` alone is true unless it is given.
#[derive(Clone, Debug)]
pub struct MdNode<'a> {
    pub id: NodeId,
    pub kind: MdKind,
    pub fields: SmallVec<[(MdKey, MdValue<'a>); 10]>,
}

impl<'a> MdNode<'a> {
    pub fn new(id: NodeId, kind: MdKind) -> Self {
        Self { id, kind, fields: SmallVec::new() }
    }

    pub fn get(&self, key: MdKey) -> &MdValue<'a> {
        self.fields.iter().find(|field| field.0 == key).map_or(&MdValue::Null, |field| &field.1)
    }

    pub fn operands(&self) -> impl Iterator<Item = &MdValue<'a>> {
        self.fields.iter().map(|(_, value)| value)
    }

    /// The node that a field refers to.
    pub fn reference(&self, key: MdKey) -> Option<NodeId> {
        self.get(key).node()
    }

    pub fn required(&self, key: MdKey, what: &str) -> Result<NodeId> {
        self.reference(key).ok_or_else(|| self.lacks(what))
    }

    #[cold]
    pub fn lacks(&self, what: &str) -> Fault {
        Fault::at(self.id, format!("this metadata node needs {what}"))
    }

    pub fn into_owned<'b>(self) -> MdNode<'b> {
        let own = |value| match value {
            MdValue::Null => MdValue::Null,
            MdValue::Node(id) => MdValue::Node(id),
            MdValue::Int(int) => MdValue::Int(int),
            MdValue::String(string) => MdValue::String(Name::into_owned(string).into()),
            MdValue::Global(global) => MdValue::Global(global),
        };
        MdNode {
            id: self.id,
            kind: self.kind,
            fields: self.fields.into_iter().map(|(key, it)| (key, own(it))).collect(),
        }
    }

    pub fn number(&self, key: MdKey) -> u64 {
        self.get(key).int().unwrap_or(0) as u64
    }

    pub fn string(&self, key: MdKey) -> &[u8] {
        if let MdValue::String(string) = self.get(key) { string } else { b"" }
    }

    /// The fault for a node that stands where `wanted` must.
    #[cold]
    pub fn is_not(&self, wanted: &str) -> Fault {
        Fault::at(self.id, format!("this metadata node is used as {wanted}, but is not one"))
    }

    pub fn expect(&self, kind: MdKind, wanted: &str) -> Result<()> {
        if self.kind == kind { Ok(()) } else { Err(self.is_not(wanted)) }
    }
}

/// `!DILocation`
#[derive(Clone, Copy, Debug)]
pub struct SourceLocation {
    /// Zero for code that belongs to no line.
    pub line: u32,
    pub column: u32,
    pub scope: NodeId,
    /// The location of the call that this code replaced.
    pub inlined_at: Option<NodeId>,
}

impl SourceLocation {
    pub fn of(node: &MdNode) -> Result<Self> {
        node.expect(MdKind::Location, "a location")?;
        Ok(Self {
            line: node.number(MdKey::Line) as u32,
            column: node.number(MdKey::Column) as u32,
            scope: node.required(MdKey::Scope, "a scope")?,
            inlined_at: node.reference(MdKey::InlinedAt),
        })
    }
}

macro_rules! flags {
    ($(#[$doc:meta])* $name:ident { $($flag:ident = $bits:expr,)* }) => {
        bitflags::bitflags! {
            $(#[$doc])*
            #[derive(Clone, Copy, PartialEq, Eq, Debug)]
            pub struct $name: u32 {
                $(const $flag = $bits;)*
            }
        }

        impl $name {
            /// From a name without its prefix. Those that DWARF has no use for are empty.
            pub fn from_text(text: &[u8]) -> Self {
                $(if text == stringify!($flag).as_bytes() { return Self::$flag; })*
                Self::empty()
            }
        }
    };
}

flags! {
    /// `DIFlag..`
    DiFlags {
        Private = 1,
        Protected = 2,
        Public = 3,
        FwdDecl = 1 << 2,
        Virtual = 1 << 5,
        Artificial = 1 << 6,
        Explicit = 1 << 7,
        Prototyped = 1 << 8,
        ObjectPointer = 1 << 10,
        Vector = 1 << 11,
        StaticMember = 1 << 12,
        LValueReference = 1 << 13,
        RValueReference = 1 << 14,
        ExportSymbols = 1 << 15,
        BitField = 1 << 19,
        NoReturn = 1 << 20,
        TypePassByValue = 1 << 22,
        TypePassByReference = 1 << 23,
        EnumClass = 1 << 24,
        BigEndian = 1 << 27,
        LittleEndian = 1 << 28,
        IndirectVirtualBase = 1 << 2 | 1 << 5,
    }
}

flags! {
    /// `DISPFlag..`
    SpFlags {
        Virtual = 1,
        PureVirtual = 2,
        LocalToUnit = 1 << 2,
        Definition = 1 << 3,
        MainSubprogram = 1 << 8,
        Deleted = 1 << 9,
    }
}

impl DiFlags {
    pub fn of(node: &MdNode) -> Self {
        Self::from_bits_truncate(node.number(MdKey::Flags) as u32)
    }
}

impl SpFlags {
    /// Where `spFlags` is left out, it is zero or the text has the older fields. Only a definition has a unit.
    pub fn of(node: &MdNode) -> Self {
        node.get(MdKey::SpFlags).int().map_or_else(
            || {
                let mut flags = Self::empty();
                flags.set(Self::Definition, node.reference(MdKey::Unit).is_some());
                flags.set(Self::LocalToUnit, node.number(MdKey::IsLocal) != 0);
                flags
            },
            |bits| Self::from_bits_truncate(bits as u32),
        )
    }
}

/// The operations that LLVM adds to DWARF's.
pub mod llvm_op {
    pub const FRAGMENT: u16 = 0x1000;
    pub const CONVERT: u16 = 0x1001;
    pub const TAG_OFFSET: u16 = 0x1002;
    pub const ENTRY_VALUE: u16 = 0x1003;
    pub const IMPLICIT_POINTER: u16 = 0x1004;
    pub const ARG: u16 = 0x1005;
    pub const EXTRACT_SIGNED: u16 = 0x1006;
    pub const EXTRACT_UNSIGNED: u16 = 0x1007;

    pub const NAMES: [(&str, u16); 8] = [
        ("DW_OP_LLVM_fragment", FRAGMENT),
        ("DW_OP_LLVM_convert", CONVERT),
        ("DW_OP_LLVM_tag_offset", TAG_OFFSET),
        ("DW_OP_LLVM_entry_value", ENTRY_VALUE),
        ("DW_OP_LLVM_implicit_pointer", IMPLICIT_POINTER),
        ("DW_OP_LLVM_arg", ARG),
        ("DW_OP_LLVM_extract_bits_sext", EXTRACT_SIGNED),
        ("DW_OP_LLVM_extract_bits_zext", EXTRACT_UNSIGNED),
    ];
}

/// The languages that a unit may name as DWARF 6 does, each with its number there and in DWARF 5.
pub const LANGUAGE_NAMES: [(&str, u64, gimli::DwLang); 5] = [
    ("DW_LNAME_C", 0x03, gimli::DW_LANG_C11),
    ("DW_LNAME_C_plus_plus", 0x04, gimli::DW_LANG_C_plus_plus_14),
    ("DW_LNAME_ObjC", 0x11, gimli::DW_LANG_ObjC),
    ("DW_LNAME_ObjC_plus_plus", 0x12, gimli::DW_LANG_ObjC_plus_plus),
    ("DW_LNAME_Rust", 0x19, gimli::DW_LANG_Rust),
];

/// Nodes that were made in memory. Each one's id is its index.
#[derive(Default, Debug)]
pub struct BuiltMetadata {
    pub nodes: Vec<MdNode<'static>>,
    pub named: Vec<(&'static str, NodeId)>,
}

impl Metadata for BuiltMetadata {
    fn node(&self, id: NodeId) -> Result<MdNode<'_>> {
        let node = self.nodes.get(id as usize).ok_or_else(|| Fault::unlocated("this metadata is another module's"))?;
        Ok(MdNode { id, kind: node.kind, fields: node.fields.iter().cloned().collect() })
    }

    fn named(&self, name: &str) -> Result<Vec<NodeId>> {
        Ok(self.named.iter().filter(|row| row.0 == name).map(|row| row.1).collect())
    }
}
