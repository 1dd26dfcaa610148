//! `gc "shadow-stack"`: while a function runs, its roots are in a list that the collector can walk.
//!
//! ```text
//! llvm_gc_root_chain -> entry { next entry, map, roots.. }
//!                       map   { i32 roots, i32 roots with metadata, metadata.. }
//! ```
//!
//! Both lie in the frame. Every way out takes the entry off again, an exception too.

use bumpalo::Bump;

use super::{BodyBuilder, Prototype};
use crate::ir::{
    Access, Align, CallFlags, Editor, Fault, Global, GlobalKind, LandingPad, Linkage, Module, Op, Pos, Result, Shape,
    Slot, StackSlot, Table, Type, Value,
};

const CHAIN: &str = "llvm_gc_root_chain";
pub(super) const POINTER: Access = Access::plain(Align::of(4));
/// The bytes of the entry before the roots, and of the map before the metadata.
const HEADER: u32 = 8;

/// A slot that `llvm.gcroot` names, and its metadata unless that is null.
pub(super) type Root = (Slot, Option<Value>);

/// Takes the name after a function's `gc`.
pub fn set_collector(prototype: &mut Prototype, name: &[u8], pos: Pos) -> Result<()> {
    prototype.shadow_stack = name == b"shadow-stack";
    let refusal = || Fault::at(pos, format!("the collector '{}' is not supported", name.escape_ascii()));
    prototype.shadow_stack.then_some(()).ok_or_else(refusal)
}

/// Every module that uses the list defines its head, unless the collector does so in the same module.
pub(super) fn define_chain(module: &mut Module) {
    let kind = GlobalKind::Variable { constant: false, size: 4, init: Some(Box::default()) };
    let id = *module.by_name.entry(CHAIN.as_bytes().into()).or_insert_with(|| {
        let declared = GlobalKind::Variable { constant: false, size: 4, init: None };
        module.globals.push(Global::new(CHAIN.as_bytes().into(), 0, declared))
    });
    if let chain @ Global { kind: GlobalKind::Variable { init: None, .. }, .. } = &mut module.globals[id] {
        (chain.kind, chain.linkage, chain.align) = (kind, Linkage::Weak, POINTER.align);
    }
}

impl BodyBuilder<'_> {
    pub(super) fn add_root(&mut self, pointer: Value, metadata: Value) -> Result<()> {
        let (Op::Slot(slot), true) = (self.underlying(pointer), self.f.op(metadata).is_constant()) else {
            return Err(Fault::at(self.origin, "llvm.gcroot takes an alloca of the entry block, and a constant"));
        };
        let Some(roots) = &mut self.roots else {
            return Err(Fault::at(self.origin, "llvm.gcroot needs a function that names its 'gc'"));
        };
        roots.push((slot, Some(metadata).filter(|&it| self.f.bits_of(it) != Some(0))));
        Ok(())
    }

    #[cold]
    pub(super) fn link_roots(&mut self, mut roots: Vec<Root>, arena: &Bump) {
        let f = &mut self.f;
        roots.sort_by_key(|root| root.1.is_none());
        let (mut offsets, mut size, mut align) = (Table::new(arena, f.slots.len(), None), HEADER, POINTER.align);
        roots.retain(|&(slot, _)| {
            let is_new = offsets[slot].is_none();
            if is_new {
                // Collectors take the roots for an array of pointers.
                let own = if f.slots[slot].size == 4 { POINTER.align } else { f.slots[slot].align };
                let offset = size.next_multiple_of(own.bytes());
                (offsets[slot], size, align) = (Some(offset), offset + f.slots[slot].size, align.max(own));
            }
            is_new
        });
        let metadata: Vec<_> = roots.iter().filter_map(|root| root.1).collect();
        let map_offset = size.next_multiple_of(4);
        let slot = f.slots.push(StackSlot::new(map_offset + HEADER + 4 * metadata.len() as u32, align));
        let entry = f.add(Op::Slot(slot), Type::PTR, &[], self.origin);
        let chain = f.add(Op::Symbol(self.module.runtime_symbol(CHAIN), 0), Type::PTR, &[], self.origin);
        let exception = self.types.intern(Shape::Struct { fields: [Type::PTR, Type::I32].into(), packed: false });

        let unlink = |e: &mut Editor| {
            let next = e.load(Type::PTR, entry, 0, POINTER);
            e.store(next, chain, 0, POINTER);
        };
        let (mut addresses, mut cleanup, mut is_leaving) = (Table::new(arena, f.slots.len(), None), None, false);
        let mut is_linked = false;
        Editor::new(f, arena).edit(|e, value| {
            if !std::mem::replace(&mut is_linked, true) {
                let (next, map, zero) = (e.load(Type::PTR, chain, 0, POINTER), e.offset(entry, map_offset), e.i32(0));
                let counts = [roots.len(), metadata.len()].map(|count| e.i32(count as i32));
                (0..).zip([next, map]).for_each(|(index, word)| e.store(word, entry, 4 * index, POINTER));
                (0..)
                    .zip(counts.iter().chain(&metadata))
                    .for_each(|(index, &word)| e.store(word, map, 4 * index, POINTER));
                for &(slot, _) in &roots {
                    let address = e.offset(entry, offsets[slot].expect("each root has a place"));
                    addresses[slot] = Some(address);
                    if e.f.slots[slot].size == 4 {
                        e.store(zero, address, 0, POINTER);
                    }
                }
                e.store(entry, chain, 0, POINTER);
            }
            e.f.map_uses(
                value,
                |f, used| if let Op::Slot(slot) = f.op(used) { addresses[slot].unwrap_or(used) } else { used },
            );
            match e.f.op(value) {
                Op::Call(id) if e.f.calls[id].flags.contains(CallFlags::MUST_TAIL) => {
                    unlink(e);
                    is_leaving = true;
                }
                Op::Call(id) if !e.f.calls[id].flags.intersects(CallFlags::INVOKE | CallFlags::NO_UNWIND) => {
                    e.f.calls[id].flags = (e.f.calls[id].flags - CallFlags::TAIL) | CallFlags::INVOKE;
                    e.keep(value);
                    let (next, is_first) = (e.new_block(&[]), cleanup.is_none());
                    let pad = *cleanup.get_or_insert_with(|| e.new_block(&[]));
                    let edges = [e.edge(next, &[]), e.edge(pad, &[])];
                    e.terminate(Op::Invoked, &[], &edges);
                    if is_first {
                        e.switch_to(pad);
                        let pad = e.f.pads.push(LandingPad { cleanup: true, ..LandingPad::default() });
                        let caught = e.emit(Op::LandingPad(pad), exception, &[]);
                        unlink(e);
                        e.emit(Op::Resume, Type::VOID, &[caught]);
                    }
                    return e.switch_to(next);
                }
                Op::Return | Op::Resume if !std::mem::take(&mut is_leaving) => unlink(e),
                _ => {}
            }
            e.keep(value);
        });
        if cleanup.is_some() {
            self.f.personality.get_or_insert_with(|| self.module.runtime_symbol("__gcc_personality_v0"));
        }
    }
}
