//! A name for each value and block. The source's own are read back from the text.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::spelling::{name_at, source_name};
use crate::ir::{Block, Function, GlobalId, Module, Op, Slot, Type, Value};

/// Each name begins with `%`, and no two are equal.
#[derive(Default)]
pub struct Names {
    values: SecondaryMap<Value, String>,
    blocks: SecondaryMap<Block, String>,
    slots: FxHashMap<Slot, String>,
    taken: FxHashSet<String>,
}

impl Names {
    /// Values and blocks are called as in the source, even where LLVM would want other numbers.
    pub fn for_reading(module: &Module, f: &Function) -> Self {
        Self::new(module, f, true)
    }

    /// LLVM wants numbers to rise, and blocks may have changed places, so numbers are not always kept.
    pub(super) fn new(module: &Module, f: &Function, keeps_numbers: bool) -> Self {
        let mut names = Self::default();
        let keeps = |name: &String| keeps_numbers || !name.as_bytes()[1].is_ascii_digit();
        let own_name = |value| source_name(module.source, f[value].pos).filter(|name| f[value].pos != 0 && keeps(name));
        let listed = f.order.iter().flat_map(|&block| f.params(block).iter().chain(f.body(block)));
        let values = listed.copied().filter(|&value| f.ty(value) != Type::VOID);
        for &(block, pos) in &f.block_names {
            if let Some(name) = name_at(module.source, pos as usize).filter(keeps) {
                names.blocks[block] = names.claim(name);
            }
        }
        for (value, inst) in f.insts.iter() {
            if let Op::Slot(slot) = inst.op
                && !names.slots.contains_key(&slot)
                && let Some(name) = own_name(value)
            {
                let name = names.claim(name);
                names.slots.insert(slot, name);
            }
        }
        // What was made from `%x` is called `%x.1`, `%x.2` and so on, once there are several.
        let mut siblings = FxHashMap::<_, (usize, usize)>::default();
        values.clone().for_each(|value| siblings.entry(f[value].pos).or_default().0 += 1);
        for value in values.clone() {
            let (count, seen) = siblings.entry(f[value].pos).or_default();
            *seen += 1;
            if let Some(name) = own_name(value) {
                names.values[value] = names.claim(if *count == 1 { name } else { numbered(&name, *seen) });
            }
        }
        for value in values.filter(|&value| own_name(value).is_none()) {
            names.values[value] = names.claim(value.to_string());
        }
        for block in f.blocks.keys() {
            if names.blocks[block].is_empty() {
                names.blocks[block] = names.claim(format!("%{block}"));
            }
        }
        for slot in f.slots.keys() {
            if !names.slots.contains_key(&slot) {
                let name = names.claim(format!("%{slot}"));
                names.slots.insert(slot, name);
            }
        }
        names
    }

    fn claim(&mut self, wanted: String) -> String {
        let mut name = wanted;
        while !self.taken.insert(name.clone()) {
            name = numbered(&name, self.taken.len());
        }
        name
    }

    /// `None` for a constant, and for what is in no reachable block.
    pub fn value(&self, value: Value) -> Option<&str> {
        Some(&*self.values[value]).filter(|name| !name.is_empty())
    }

    pub fn block(&self, block: Block) -> &str {
        &self.blocks[block]
    }

    /// The name of each block whose address is taken, by its symbol.
    pub(super) fn labels(&self, f: &Function) -> impl Iterator<Item = (GlobalId, String)> {
        f.labels.iter().map(|&(symbol, block)| (symbol, self.block(block).to_owned()))
    }

    pub fn slot(&self, slot: Slot) -> &str {
        &self.slots[&slot]
    }
}

fn numbered(name: &str, number: usize) -> String {
    match name.strip_suffix('"') {
        Some(open) => format!("{open}.{number}\""),
        None => format!("{name}.{number}"),
    }
}
