//! Reads bytes where they came from, and not from a copy. The copy is left for DSE.

use smallvec::SmallVec;

use super::constant_memory;
use crate::analysis::alias::{self, Aliases, Place, Transfer};
use crate::analysis::cfg;
use crate::analysis::objects::{Object, Objects};
use crate::ir::{Context, Function, GlobalId, Op, ParamFlags, Result, Slot, Table, Type, Value};

/// How many copies are kept in mind.
const COPIES: usize = 8;

pub fn run(f: &mut Function, cx: &Context) -> Result<()> {
    let code = f.order.iter().flat_map(|&block| f.body(block));
    let copies: Vec<Value> = code.copied().filter(|&value| copy_of(f, value).is_some()).collect();
    if copies.iter().any(|&copy| copied_constant(f, copy, cx).is_some()) {
        read_constants_in_place(f, &copies, cx);
    }
    if copies.len() > 1 {
        forward_sources(f, cx);
    }
    Ok(())
}

fn copy_of(f: &Function, value: Value) -> Option<Transfer> {
    Transfer::of(f, value).filter(|it| !it.is_fill && it.size.is_some())
}

/// The slot that an instruction fills with a constant, and that constant, if it can stand for the slot.
fn copied_constant(f: &Function, value: Value, cx: &Context) -> Option<(Slot, GlobalId)> {
    let Transfer { to, from, size, .. } = copy_of(f, value)?;
    let (Op::Slot(slot), Op::Symbol(id, 0)) = (f.op(to), f.op(from)) else { return None };
    let (global, (_, bytes)) = (&cx.module[id], constant_memory::contents(cx.module, id)?);
    let fits = f.slots[slot].size <= bytes && f.slots[slot].align.bytes() <= global.align.bytes();
    (fits && size == Some(f.slots[slot].size) && global.tls.is_none()).then_some((slot, id))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum SlotContents {
    Unwritten,
    CopyOf(GlobalId),
    Other,
}

/// Rust copies a `const` array to the stack for each look-up in it, and C a local table for each call.
fn read_constants_in_place(f: &mut Function, copies: &[Value], cx: &Context) {
    let objects = Objects::new(f, cx.arena);
    let mut contents = Table::from_fn(cx.arena, f.slots.len(), |slot| match objects.escapes(Object::Slot(slot)) {
        true => SlotContents::Other,
        false => SlotContents::Unwritten,
    });
    for &value in f.order.iter().flat_map(|&block| f.body(block)) {
        if let Some((slot, id)) = copied_constant(f, value, cx)
            && [SlotContents::Unwritten, SlotContents::CopyOf(id)].contains(&contents[slot])
        {
            contents[slot] = SlotContents::CopyOf(id);
            continue;
        }
        for pointer in written_or_compared(f, value) {
            if let Object::Slot(slot) = objects.of(f, pointer) {
                contents[slot] = SlotContents::Other;
            }
        }
    }
    let filled: Vec<_> = copies.iter().filter_map(|&copy| Some((copy, copied_constant(f, copy, cx)?.0))).collect();
    for inst in f.insts.values_mut() {
        if let Op::Slot(slot) = inst.op
            && let SlotContents::CopyOf(id) = contents[slot]
        {
            inst.op = Op::Symbol(id, 0);
        }
    }
    // Only the copies still name the slot. DSE removes them, and tells the debugger so.
    for (copy, slot) in filled.into_iter().filter(|&(_, slot)| contents[slot] != SlotContents::Other) {
        let (at, address) = (f[copy].args.indices().start, f.add(Op::Slot(slot), Type::PTR, &[], 0));
        f.lists[at] = address;
        cx.count(|| "memcpyopt: constants read in place".into());
    }
}

/// The operands that need an object of their own, among those that let no address escape.
fn written_or_compared(f: &Function, value: Value) -> SmallVec<[Value; 4]> {
    let operands = f.args(value);
    match f.op(value) {
        Op::Icmp(_) => operands.into(),
        Op::Store(_) => operands[1..].into(),
        Op::Call(call) => {
            let is_only_read = |flags: ParamFlags| {
                flags.intersects(ParamFlags::READ_ONLY | ParamFlags::BYVAL) && !flags.contains(ParamFlags::INALLOCA)
            };
            let arguments = operands[1..].iter().zip(&f.param_attrs[f.calls[call].params]);
            arguments.filter(|(_, attrs)| !is_only_read(attrs.flags)).map(|(&argument, _)| argument).collect()
        }
        _ => Transfer::of(f, value).map(|transfer| transfer.to).into_iter().collect(),
    }
}

/// A copy whose two ends are still alike.
struct LiveCopy {
    to: Place,
    from: Place,
    source: Value,
}

/// A copy of a temporary copies what that was made from, as long as neither has been written.
fn forward_sources(f: &mut Function, cx: &Context) {
    let (aliases, predecessors) = (Aliases::new(f, cx), cfg::predecessors(f, cx.arena));
    let mut live = Vec::<LiveCopy>::with_capacity(COPIES);
    for position in 0..f.order.len() {
        let block = f.order[position];
        if !matches!(predecessors.of(block), [only] if only.from == f.order[position - 1]) {
            live.clear();
        }
        for at in f.blocks[block].insts.indices() {
            let value = f.lists[at];
            let copy = copy_of(f, value).map(|Transfer { to, from, size, .. }| {
                let (to, mut read) = (aliases.place(f, to, size), (aliases.place(f, from, size), from));
                let is_origin = |it: &&LiveCopy| it.to.pointer == read.0.pointer && it.to.covers(&read.0);
                if let Some(earlier) = live.iter().find(is_origin).filter(|it| !aliases.may_alias(&it.from, &to)) {
                    read = (aliases.place(f, earlier.source, size), earlier.source);
                    let operand = f[value].args.indices().start + 1;
                    f.lists[operand] = earlier.source;
                    cx.count(|| "memcpyopt: sources forwarded".into());
                }
                LiveCopy { to, from: read.0, source: read.1 }
            });
            if alias::writes_memory(f, value) {
                live.retain(|it| !aliases.may_write(f, value, &it.to) && !aliases.may_write(f, value, &it.from));
            }
            let is_temporary =
                |it: &LiveCopy| matches!(it.to.object, Object::Slot(_)) && !aliases.may_alias(&it.to, &it.from);
            if let Some(copy) = copy.filter(is_temporary) {
                live.truncate(COPIES - 1);
                live.insert(0, copy);
            }
        }
    }
}
