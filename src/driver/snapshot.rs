//! A function after one pass, as text, with what a viewer needs to follow its values.

use std::collections::HashMap;

use super::pass::{Level, Pass};
use super::worker::Buffers;
use crate::assemble::{Assembler, Job, OutputForm};
use crate::ir::{Context, Function, Module, Op, Pos, Result};
use crate::print;
use crate::x86::MachFunction;

/// A value, register or block has a key, which stays the same from pass to pass. Its name may not.
#[derive(Default, Debug)]
pub struct Snapshot {
    pub function: String,
    /// Where the function stands in the input.
    pub pos: Pos,
    pub pass: &'static str,
    pub text: String,
    pub ir: Option<Function>,
    /// The key of each name in the text that is not its own key.
    pub keys: HashMap<String, String>,
    /// Pairs of keys: a value, and something that it became.
    pub lineage: Vec<(String, String)>,
    /// The name of each block, and those of its successors.
    pub flow: Vec<(String, Vec<String>)>,
}

impl Snapshot {
    pub fn take(pass: &Pass, buffers: &Buffers, job: Job, cx: &Context) -> Result<Self> {
        let mut snapshot = match pass.level {
            Level::Ir => Self::of_ir(cx.module, &buffers.function),
            Level::Machine => Self::of_machine(cx.module, &buffers.machine),
            Level::Listing => {
                let compiled = Assembler::new(Job { form: OutputForm::Text, ..job }).function(
                    buffers.id,
                    &buffers.listing,
                    None,
                )?;
                Self { text: String::from_utf8_lossy(&compiled.code.bytes).into(), ..Self::default() }
            }
        };
        snapshot.lineage.extend(cx.lineage.map(|lineage| lineage.take()).unwrap_or_default());
        let function = String::from_utf8_lossy(&cx.module[buffers.id].name).into();
        Ok(Self { function, pos: cx.module[buffers.id].pos, pass: pass.name, ..snapshot })
    }

    fn of_ir(module: &Module, f: &Function) -> Self {
        let names = print::Names::for_reading(module, f);
        let values = f.insts.keys().filter_map(|value| Some((names.value(value)?.into(), value.to_string())));
        let blocks = f.order.iter().map(|&block| (names.block(block).into(), block.to_string()));
        let replaced = f.insts.keys().filter(|&value| f.op(value) == Op::Alias);
        let successors = |block| f.successors(block).iter().map(|edge| names.block(edge.target).into()).collect();
        Self {
            text: print::function(module, f, &names),
            keys: values.chain(blocks).collect(),
            lineage: replaced.map(|value| (value.to_string(), f.args(value)[0].to_string())).collect(),
            flow: f.order.iter().map(|&block| (names.block(block).into(), successors(block))).collect(),
            ..Self::default()
        }
    }

    fn of_machine(module: &Module, f: &MachFunction) -> Self {
        let successors = |block| f.successors(block).iter().map(ToString::to_string).collect();
        let flow = f.order.iter().map(|&block| (block.to_string(), successors(block))).collect();
        Self { text: f.print(module), flow, ..Self::default() }
    }
}
