//! What the parts of a global's definition mean, and the checks of one global against another.

use cranelift_entity::{EntityRef, PrimaryMap};

use super::{BodyBuilder, Builtin, Prototype, Prototypes};
use crate::ir::metadata::NodeId;
use crate::ir::{
    Data, DllStorage, Fault, FirstFault, Global, GlobalId, GlobalKind, Linkage, Module, Name, Op, Pos, Result,
    Structor, Type, Value, Visibility,
};
use crate::verify;

/// The globals so far. They join their module at the end, since a [`BodyBuilder`] borrows it meanwhile.
#[derive(Default)]
pub struct Globals<'a> {
    list: PrimaryMap<GlobalId, Global<'a>>,
    pub prototypes: Prototypes,
    definitions: Vec<GlobalId>,
    constructors: Vec<Structor>,
    destructors: Vec<Structor>,
    /// What `llvm.used` lists, and `llvm.compiler.used`; true for the former.
    used: Vec<(GlobalId, bool)>,
    has_shadow_stack: bool,
    debug_variables: Vec<(GlobalId, NodeId)>,
}

/// Takes one of LLVM's words for linkage, visibility and the like. False if it is none.
#[inline]
pub fn symbol_property(global: &mut Global, word: &[u8], pos: Pos) -> Result<bool> {
    match word {
        b"private" => global.linkage = Linkage::Private,
        b"internal" => global.linkage = Linkage::Internal,
        b"available_externally" => (global.linkage, global.odr) = (Linkage::AvailableExternally, true),
        b"linkonce" | b"linkonce_odr" | b"weak" | b"weak_odr" => {
            global.linkage = Linkage::Weak;
            (global.linkonce, global.odr) = (word.starts_with(b"linkonce"), word.ends_with(b"odr"));
        }
        b"common" => global.linkage = Linkage::Common,
        b"extern_weak" => global.linkage = Linkage::ExternWeak,
        b"appending" if global.name.starts_with(b"llvm.") => {}
        b"appending" => return Err(Fault::at(pos, "appending linkage is not supported")),
        b"dso_local" => global.dso_local = true,
        b"hidden" => global.visibility = Visibility::Hidden,
        b"protected" => global.visibility = Visibility::Protected,
        b"unnamed_addr" => global.unnamed_addr = true,
        b"dllimport" => global.dll = DllStorage::Import,
        b"dllexport" => global.dll = DllStorage::Export,
        b"external" | b"dso_preemptable" | b"default" => {}
        b"local_unnamed_addr" => {}
        b"externally_initialized" => global.externally_initialized = true,
        _ => return Ok(false),
    }
    Ok(true)
}

/// The symbol for an unnamed global, such as `@0`, when another is called `@"0"`.
#[cold]
pub fn free_name(module: &Module, number: &[u8]) -> Name<'static> {
    let mut name = [number, b".unnamed"].concat();
    while module.by_name.contains_key(&name[..]) {
        name.push(b'_');
    }
    name.into()
}

/// Whether a name that starts so is an intrinsic, or a list that only the compiler reads.
#[inline]
pub fn has_no_address(name: &[u8]) -> bool {
    name.starts_with(b"llvm.") && !is_embedded(name)
}

/// What `-fembed-bitcode` adds is plain data.
fn is_embedded(name: &[u8]) -> bool {
    name.starts_with(b"llvm.embedded.") || name.starts_with(b"llvm.cmdline")
}

pub fn set_section<'a>(global: &mut Global<'a>, name: Name<'a>, pos: Pos) -> Result<()> {
    if name.contains(&0) {
        return Err(Fault::at(pos, "the name of a section cannot hold a zero byte"));
    }
    global.section = Some(name).filter(|name| !name.is_empty());
    Ok(())
}

pub fn check_function_linkage(global: &Global, defined: bool) -> Result<()> {
    let fits = match global.linkage {
        Linkage::External => true,
        Linkage::Common => false,
        linkage => defined != (linkage == Linkage::ExternWeak),
    };
    if fits && global.tls.is_none() {
        return Ok(());
    }
    let what = if defined { "definition" } else { "declaration" };
    Err(Fault::at(global.pos, format!("a function {what} cannot have this linkage")))
}

impl<'a> Globals<'a> {
    pub fn with_capacity(globals: usize) -> Self {
        Self {
            list: PrimaryMap::with_capacity(globals),
            prototypes: Prototypes::with_capacity(globals),
            ..Self::default()
        }
    }

    /// Adds the next global. A function that has a prototype and a body is to be compiled.
    pub fn add(&mut self, mut global: Global<'a>, prototype: Option<Prototype>) {
        global.dso_local |= matches!(global.linkage, Linkage::Private | Linkage::Internal)
            || global.visibility != Visibility::Default && global.linkage != Linkage::ExternWeak;
        if prototype.is_some() && matches!(global.kind, GlobalKind::Function { body: Some(_), .. }) {
            self.definitions.push(self.list.next_key());
        }
        if let (Some(prototype), GlobalKind::Function { attrs, .. }) = (&prototype, &mut global.kind) {
            attrs.conv = prototype.conv;
            self.has_shadow_stack |= prototype.shadow_stack;
        }
        self.list.push(global);
        self.prototypes.by_global.push(prototype);
    }

    /// Gives the next global a `!dbg` attachment.
    pub fn attach_debug_variable(&mut self, node: NodeId) {
        self.debug_variables.push((self.list.next_key(), node));
    }

    /// Adds the symbol of a `blockaddress`.
    pub fn add_label(&mut self, function: GlobalId, pos: Pos) {
        let label = Global::new(Name::default(), pos, GlobalKind::Label { function });
        self.add(Global { linkage: Linkage::Private, ..label }, None);
    }

    /// Gives the globals to their module, and checks how they refer to each other.
    pub fn install(mut self, module: &mut Module<'a>, faults: &mut FirstFault) -> Prototypes {
        (module.globals, module.definitions) = (self.list, self.definitions);
        (module.constructors, module.destructors) = (self.constructors, self.destructors);
        module.debug_variables = self.debug_variables;
        for (id, by_linker) in self.used {
            if let Some(global) = module.globals.get_mut(id) {
                (global.compiler_used, global.retained) = (true, global.retained | by_linker);
            }
        }
        if self.has_shadow_stack {
            super::shadow_stack::define_chain(module);
            (self.prototypes.by_global.len()..module.globals.len())
                .for_each(|_| _ = self.prototypes.by_global.push(None));
        }
        resolve_aliases(&mut module.globals, faults);
        check_code_references(module, faults);
        faults.note(super::target::fit_format(module, &self.prototypes));
        faults.note(verify::data_size(module));
        self.prototypes
    }
}

impl BodyBuilder<'_> {
    /// What a function's name makes it, if it is an intrinsic. The name stands at `pos`.
    #[inline]
    pub fn declared_builtin(
        &self,
        name: &[u8],
        defined: bool,
        result: Type,
        parameters: impl Iterator<Item = Type>,
        pos: Pos,
    ) -> Result<Option<Builtin>> {
        let Some(builtin) = Builtin::named(name) else { return Ok(None) };
        if defined {
            return Err(Fault::at(pos, "a function whose name begins with 'llvm.' cannot be defined"));
        }
        builtin.check_signature(self.types, result, parameters, pos).map(|()| Some(builtin))
    }

    pub fn object_size(&self, ty: Type, pos: Pos) -> Result<u32> {
        u32::try_from(self.types.size(ty))
            .map_err(|_| Fault::at(pos, "this type is too large for a 32-bit address space"))
    }

    /// `target` is a constant, which stands at `pos`.
    pub fn alias(&self, target: Value, size: u32, is_function: bool, pos: Pos) -> Result<GlobalKind> {
        match self.f.op(target) {
            Op::Symbol(target, offset) => Ok(GlobalKind::Alias { target, offset, size, is_function }),
            _ => Err(Fault::at(pos, "expected the address of a global")),
        }
    }

    pub fn ifunc(&self, resolver: Value, pos: Pos) -> Result<GlobalKind> {
        match self.f.op(resolver) {
            Op::Symbol(resolver, 0) => Ok(GlobalKind::IFunc { resolver }),
            _ => Err(Fault::at(pos, "expected the address of a global")),
        }
    }

    /// Checks a whole variable of type `ty`. One that speaks to the compiler is obeyed, and not emitted.
    pub fn finish_variable(&self, global: &mut Global, ty: Type, globals: &mut Globals) -> Result<()> {
        let GlobalKind::Variable { init: Some(data), .. } = &global.kind else { return Ok(()) };
        if global.linkage == Linkage::Common && !(data.runs.is_empty() && data.references.is_empty()) {
            return Err(Fault::at(global.pos, "a common global must be initialised to zero"));
        }
        if global.name.starts_with(b"llvm.") || global.section.as_deref() == Some(b"llvm.metadata") {
            match &*global.name {
                name @ (b"llvm.used" | b"llvm.compiler.used") => {
                    globals
                        .used
                        .extend(data.references.iter().map(|reference| (reference.target, name == b"llvm.used")));
                }
                b"llvm.global_ctors" => globals.constructors = self.structors(data, ty)?,
                b"llvm.global_dtors" => globals.destructors = self.structors(data, ty)?,
                name if is_embedded(name) => return Ok(()),
                _ => {}
            }
            global.kind = GlobalKind::Variable { constant: false, size: 0, init: None };
            (global.linkage, global.section) = (Linkage::External, None);
        }
        Ok(())
    }

    /// Reads an array of `{ i32 priority, ptr function, ptr associated }`.
    fn structors(&self, data: &Data, ty: Type) -> Result<Vec<Structor>> {
        let entry_size = self.types.member(ty, 0).map_or(12, |(entry, _)| self.types.size(entry));
        if !ty.is_aggregate() || !matches!(entry_size, 8 | 12) {
            return Err(Fault::at(self.origin, "this global must be an array of { i32, ptr, ptr }"));
        }
        let mut structors = Vec::<(u32, Structor)>::new();
        let (mut runs, mut passed) = (data.runs.iter().peekable(), 0);
        for reference in &data.references {
            let entry = reference.offset - reference.offset % entry_size as u32;
            if reference.offset == entry + 4 {
                while let Some((_, len)) = runs.next_if(|&&(start, len)| start + len <= entry) {
                    passed += len;
                }
                let run = runs.peek().filter(|(start, _)| *start <= entry);
                let bytes = run.and_then(|(start, _)| data.bytes[(passed + entry - start) as usize..].first_chunk());
                let priority = bytes.map_or(0, |&bytes| u32::from_le_bytes(bytes));
                structors.push((entry, Structor { priority, function: reference.target, associated: None }));
            } else if let Some((_, last)) = structors.last_mut().filter(|(start, _)| *start == entry) {
                last.associated = Some(reference.target);
            }
        }
        Ok(structors.into_iter().map(|(_, structor)| structor).collect())
    }
}

/// Points each alias at the end of its chain.
fn resolve_aliases(globals: &mut PrimaryMap<GlobalId, Global>, faults: &mut FirstFault) {
    let mut visited = vec![false; globals.len()];
    let mut chain = Vec::new();
    for first in globals.keys() {
        let mut next = first;
        while let GlobalKind::Alias { target, .. } = globals[next].kind
            && !std::mem::replace(&mut visited[next.index()], true)
        {
            chain.push(std::mem::replace(&mut next, target));
        }
        while let Some(alias) = chain.pop() {
            let (end, further) = match globals[next].kind {
                GlobalKind::Alias { target, offset, .. } => (target, offset),
                _ => (next, 0),
            };
            if let GlobalKind::Alias { target, offset, .. } = &mut globals[alias].kind {
                (*target, *offset) = (end, offset.wrapping_add(further));
            }
            let complaint = match globals[end].kind {
                GlobalKind::Alias { .. } => Some("leads to a cycle of aliases"),
                _ if !globals[end].is_defined() => Some("must point to something that this module defines"),
                _ => None,
            };
            if let Some(complaint) = complaint {
                let alias = &globals[alias];
                faults.add(Fault::at(
                    alias.pos,
                    format!("the alias '@{}' {complaint}", String::from_utf8_lossy(&alias.name)),
                ));
            }
            next = alias;
        }
    }
}

/// Labels and ifuncs refer to code, which has to be here.
fn check_code_references(module: &Module, faults: &mut FirstFault) {
    for global in module.globals.values() {
        let (function, user) = match global.kind {
            GlobalKind::Label { function } => (function, "a blockaddress"),
            GlobalKind::IFunc { resolver } => (resolver, "an ifunc"),
            _ => continue,
        };
        if !matches!(module[function].kind, GlobalKind::Function { body: Some(_), .. }) {
            faults.add(Fault::at(global.pos, format!("{user} needs a function that this module defines")));
        }
    }
}
