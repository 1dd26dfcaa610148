//! `!llvm.module.flags`: settings for a whole module, each with a rule for when modules are linked.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::attributes::{self, AttributeArgument};
use crate::ir::metadata::{MdValue, Metadata, NodeId};
use crate::ir::{Fault, Module, Name, Result};

// What happens when two inputs give a flag different values. Under any other rule, the first stays.
const ERROR: i128 = 1;
const REQUIRE: i128 = 3;
const OVERRIDE: i128 = 4;
const MAX: i128 = 7;
const MIN: i128 = 8;

struct ModuleFlag<'a> {
    id: NodeId,
    rule: i128,
    name: Name<'a>,
    value: MdValue<'a>,
    /// The last input that has it, and how many do.
    input: usize,
    inputs: usize,
}

/// Gives a module the flags of the inputs that it is made of.
pub fn read_module_flags(module: &mut Module, inputs: &[&dyn Metadata]) -> Result<()> {
    let (mut flags, mut by_name, mut seen) = (Vec::<ModuleFlag>::new(), FxHashMap::default(), FxHashSet::default());
    for (input, metadata) in inputs.iter().enumerate() {
        read_linker_metadata(module, *metadata)?;
        for id in metadata.named("llvm.module.flags")?.into_iter().filter(|&id| seen.insert(id)) {
            let node = metadata.node(id)?;
            let [(_, rule), (_, MdValue::String(name)), (_, value), ..] = &node.fields[..] else { continue };
            let rule = rule.int().unwrap_or(ERROR);
            let flag = ModuleFlag { id, rule, name: name.clone(), value: value.clone(), input, inputs: 1 };
            match by_name.get(name).map(|&index: &usize| &mut flags[index]) {
                Some(earlier) if earlier.input != input && rule != REQUIRE => earlier.merge(flag)?,
                _ => {
                    by_name.insert(name.clone(), flags.len());
                    flags.push(flag);
                }
            }
        }
    }
    for ModuleFlag { id, rule, name, value, inputs: count, .. } in flags {
        // For the least value, an input without the flag counts as zero.
        let number = value.int().filter(|_| rule != MIN || count == inputs.len()).unwrap_or(0);
        let text = if let MdValue::String(text) = &value { &text[..] } else { b"" };
        attributes::module_flag(
            module,
            &name,
            AttributeArgument { text, ..AttributeArgument::number(number as u64) },
            id,
        )?;
    }
    Ok(())
}

impl ModuleFlag<'_> {
    fn merge(&mut self, later: Self) -> Result<()> {
        let (inputs, input) = (self.inputs + 1, later.input);
        let is_same = self.value == later.value || self.value.node().and(later.value.node()).is_some();
        let later_wins = match (self.rule, later.rule) {
            (OVERRIDE, OVERRIDE) | (ERROR, ERROR) if !is_same => {
                let name = String::from_utf8_lossy(&self.name);
                return Err(Fault::at(
                    later.id,
                    format!("the module flag '{name}' has another value in an earlier input"),
                ));
            }
            (OVERRIDE, _) => false,
            (_, OVERRIDE) => true,
            (MAX, _) | (_, MAX) => later.value.int() > self.value.int(),
            (MIN, _) | (_, MIN) => later.value.int() < self.value.int(),
            _ => false,
        };
        if later_wins {
            *self = later;
        }
        (self.inputs, self.input) = (inputs, input);
        Ok(())
    }
}

/// The lists that speak to the linker, and the attachments that had to wait for all globals.
fn read_linker_metadata(module: &mut Module, metadata: &dyn Metadata) -> Result<()> {
    module.linker_options.extend(strings(metadata, "llvm.linker.options")?);
    module.dependent_libraries.extend(strings(metadata, "llvm.dependent-libraries")?);
    for global in module.globals.values_mut() {
        let Some(annotations) = &mut global.annotations else { continue };
        if let Some(node) = annotations.unread_association.take()
            && let Some(&MdValue::Global(other)) = metadata.node(node)?.operands().next()
        {
            annotations.associated = Some(other);
        }
        if let Some(node) = annotations.unread_prefix.take() {
            global.set_sanitizer_prefix(&metadata.node(node)?)?;
        }
    }
    Ok(())
}

/// Those of all the nodes of a list.
fn strings(metadata: &dyn Metadata, list: &str) -> Result<Vec<Name<'static>>> {
    let mut strings = Vec::new();
    for id in metadata.named(list)? {
        for operand in metadata.node(id)?.operands() {
            match operand {
                MdValue::String(text) if !text.contains(&0) => strings.push(text.to_vec().into()),
                _ => {
                    return Err(Fault::at(
                        id,
                        format!("a member of !{list} must hold only strings, with no zero byte"),
                    ));
                }
            }
        }
    }
    Ok(strings)
}
