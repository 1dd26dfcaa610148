//! Metadata as every reader presents it: nodes that are read on demand, from any thread.

use smallvec::SmallVec;

use super::{Fault, GlobalId, Name, Pos, Result};

/// A node is known by where it starts in the input, which is also what a fault in it points at.
pub type NodeId = Pos;

pub trait Metadata: Sync {
    fn node(&self, id: NodeId) -> Result<MdNode<'_>>;

    /// The members of a list such as `llvm.dbg.cu`.
    fn named(&self, name: &str) -> Result<Vec<NodeId>>;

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

spelled! {
    /// The name of a field. The operands of a tuple or an expression have none.
    MdKey {
        Operand = b"",
        Align = b"align",
        Arg = b"arg",
        BaseType = b"baseType",
        CallingConvention = b"cc",
        Column = b"column",
        ContainingType = b"containingType",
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
        self.reference(key).ok_or_else(|| Fault::at(self.id, format!("this metadata node needs {what}")))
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
