//! What can be said of a global, beside its name and its type.

use std::fmt;

use super::module::about;
use super::{Global, ModuleBuilder, Type};
use crate::attributes::{
    AttributeArgument, Attributes, FUNCTION_KEYWORDS, PARAMETER_KEYWORDS, finish_parameter, parameter_keyword,
};
use crate::ir::{
    self, CallConv, Fault, GlobalId, GlobalKind, Linkage, ParamAttrs, Reference, Result, Structor, TlsModel,
};
use crate::{construct, verify};

/// Something that [`ModuleBuilder::set`] says of a function or of data.
///
/// Of [`Weak`](Self::Weak), [`LinkOnce`](Self::LinkOnce) and [`ModuleBuilder::make_internal`], the last one holds.
///
/// Those from [`Convention`](Self::Convention) onwards are for functions, and must be set before the function is
/// defined or called.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Property<'a> {
    /// Another module's definition wins over this one. A declaration that nothing defines has the address zero.
    Weak,
    /// Other modules may hold the same definition, and the linker keeps one, as for a C++ template.
    /// This module must define it too.
    LinkOnce,
    /// It is not seen outside the executable or library.
    Hidden,
    /// Each thread has a copy of this data.
    ThreadLocal,
    /// The section that it goes to.
    Section(&'a str),
    /// This function runs before `main`. Lower priorities run first, and the usual one is 65,535.
    Constructor(u16),
    /// A calling convention by LLVM's name, such as `fastcc`, `tailcc` or `x86_stdcallcc`.
    Convention(&'a str),
    /// One of LLVM's attributes that has no argument, such as `noinline`, `nounwind` or `sspstrong`.
    Attribute(&'a str),
    /// One that is a key and a value, such as `frame-pointer` and `all`.
    StringAttribute(&'a str, &'a str),
    /// The routine that decides which exceptions it catches, such as `__gxx_personality_v0`.
    Personality(Global),
    /// How the parameter at an index is passed.
    Parameter(usize, Passing),
    /// How the result is passed.
    Result(Passing),
}

/// How a parameter or a result is passed, where C's ABI needs more than its type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Passing {
    /// A narrow integer is widened with zeros.
    ZeroExtend,
    /// A narrow integer is widened with its sign.
    SignExtend,
    /// In a register, if the convention has one left.
    InRegister,
    /// A pointer to a struct of this type, of which the callee gets a copy on the stack.
    ByValue(Type),
    /// A pointer to where the callee stores its result, as for a struct that a C function returns.
    ResultPointer,
    /// The static chain of a nested function.
    Nest,
}

/// What has been said of a function so far.
#[derive(Default)]
pub(super) struct Description {
    attributes: Attributes,
    /// It has been defined or called.
    is_settled: bool,
}

impl fmt::Debug for Description {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.attributes.of_function().fmt(out)
    }
}

impl ModuleBuilder {
    /// Gives a function or data a property.
    ///
    /// ```
    /// use icefold::{ModuleBuilder, Passing, Property, Type};
    ///
    /// let mut builder = ModuleBuilder::new();
    /// let errors = builder.data("errors", &[], 4, 4);
    /// builder.set(errors, Property::ThreadLocal);
    /// let report = builder.function("report", &[Type::I8], Type::VOID);
    /// builder.set(report, Property::Parameter(0, Passing::SignExtend));
    /// builder.set(report, Property::Attribute("cold"));
    /// assert!(builder.finish()?.to_string().contains("@errors = thread_local global"));
    /// # Ok::<(), icefold::Error>(())
    /// ```
    pub fn set(&mut self, global: Global, property: Property) {
        self.attempt(None, |this| {
            let id = this.owner.open(global.0, "global")?;
            let global = &mut this.module.ir.globals[id];
            let is_function = matches!(global.kind, GlobalKind::Function { .. });
            match property {
                Property::Weak => _ = construct::symbol_property(global, b"weak", 0)?,
                Property::LinkOnce => _ = construct::symbol_property(global, b"linkonce_odr", 0)?,
                Property::Hidden => global.visibility = ir::Visibility::Hidden,
                Property::Section(name) => construct::set_section(global, name.as_bytes().to_vec().into(), 0)?,
                Property::ThreadLocal if is_function => return Err(about(global, "is a function, not data")),
                Property::ThreadLocal => global.tls = Some(TlsModel::GeneralDynamic),
                _ if !is_function => return Err(about(global, "is not a function")),
                Property::Constructor(priority) => {
                    let entry = Structor { priority: priority.into(), function: id, associated: None };
                    this.module.ir.constructors.push(entry);
                }
                _ if this.descriptions.get(&id).is_some_and(|it| it.is_settled) => {
                    return Err(about(global, "has been defined or called, so it is too late for this property"));
                }
                _ => this.describe_function(id, property)?,
            }
            Ok(())
        });
    }

    /// Makes the four bytes at `offset` in `data` the address of `target`, plus `addend`.
    pub fn put_address(&mut self, data: Global, offset: u32, target: Global, addend: i32) {
        self.attempt(None, |this| {
            let (id, target) = (this.owner.open(data.0, "global")?, this.owner.open(target.0, "global")?);
            let global = &mut this.module.ir.globals[id];
            match &mut global.kind {
                GlobalKind::Variable { size, init: Some(data), .. } if offset < size.saturating_sub(3) => {
                    data.references.push(Reference { offset, size: 4, target, minus: None, addend });
                    Ok(())
                }
                _ => Err(about(global, &format!("has no four bytes at offset {offset}"))),
            }
        });
    }

    pub(super) fn settle(&mut self, function: Global) {
        if let Ok(id) = self.owner.open(function.0, "global") {
            self.descriptions.entry(id).or_default().is_settled = true;
        }
    }

    fn describe_function(&mut self, id: GlobalId, property: Property) -> Result<()> {
        let mut prototype = self.prototypes.by_global[id].expect("a function has a prototype");
        let unknown = |what, name| Fault::unlocated(format!("the {what} '{name}' is not supported"));
        let mut attributes = self.descriptions.entry(id).or_default().attributes.clone();
        match property {
            Property::Convention(name) => {
                let row = CallConv::ALL.iter().find(|row| row.1 == name);
                prototype.conv = row.ok_or_else(|| unknown("calling convention", name))?.0;
            }
            Property::Attribute(name) => {
                let row = FUNCTION_KEYWORDS.named(name.as_bytes()).filter(|_| !matches!(name, "memory" | "alignstack"));
                attributes.add(row.ok_or_else(|| unknown("attribute", name))?, AttributeArgument::default(), 0);
            }
            Property::StringAttribute(key, value) => attributes.add_string(key.as_bytes(), value.as_bytes(), 0),
            Property::Personality(routine) => prototype.personality = Some(self.owner.open(routine.0, "global")?),
            Property::Parameter(index, passing) => {
                let at = prototype.parameters.indices().nth(index);
                let at = at.ok_or_else(|| about(&self.module.ir[id], &format!("has no parameter {index}")))?;
                let parameter = self.prototypes.parameters[at];
                self.prototypes.parameters[at].attrs = self.passed(parameter.ty, parameter.attrs, passing)?;
            }
            Property::Result(passing @ (Passing::ZeroExtend | Passing::SignExtend | Passing::InRegister)) => {
                let attrs = ParamAttrs { flags: prototype.result_flags, ..ParamAttrs::default() };
                prototype.result_flags = self.passed(prototype.result, attrs, passing)?.flags;
            }
            _ => return Err(Fault::unlocated("only a parameter can be passed in this way")),
        }
        if let Some(fault) = attributes.refusal.take().or(attributes.warnings.pop()) {
            return Err(fault);
        }
        (prototype.flags, prototype.profiled) = (prototype.flags | attributes.of_call(), attributes.profiled);
        let mut global = self.module.ir.globals[id].clone();
        attributes.clone().describe(&mut global, &self.module.ir);
        if let GlobalKind::Function { attrs, .. } = &mut global.kind {
            attrs.conv = prototype.conv;
        }
        (self.module.ir.globals[id], self.prototypes.by_global[id]) = (global, Some(prototype));
        self.descriptions.entry(id).or_default().attributes = attributes;
        Ok(())
    }

    fn passed(&self, ty: ir::Type, mut attrs: ParamAttrs, passing: Passing) -> Result<ParamAttrs> {
        let mut argument = AttributeArgument::default();
        let (word, fits) = match passing {
            Passing::ZeroExtend => ("zeroext", ty.is_int()),
            Passing::SignExtend => ("signext", ty.is_int()),
            Passing::InRegister => ("inreg", ty != ir::Type::VOID),
            Passing::ResultPointer => ("sret", ty == ir::Type::PTR),
            Passing::Nest => ("nest", ty == ir::Type::PTR),
            Passing::ByValue(copied) => {
                argument.number = verify::frame_size(self.module.ir.types.size(self.sized_type(copied)?), 0)?.into();
                ("byval", ty == ir::Type::PTR)
            }
        };
        if !fits {
            return Err(Fault::unlocated(format!("a value of this type cannot be {word}")));
        }
        let row = PARAMETER_KEYWORDS.named(word.as_bytes()).expect("each way of passing has a row");
        parameter_keyword(&mut attrs, row, argument, 0)?;
        finish_parameter(attrs, 0)
    }

    /// Checks what depends on several properties, or on whether a global has been defined.
    pub(super) fn finish_globals(&mut self) -> Result<()> {
        let thread_locals: Vec<_> = self.module.ir.globals.values().map(|global| global.tls.is_some()).collect();
        for global in self.module.ir.globals.values_mut() {
            finish_linkage(global)?;
            let GlobalKind::Variable { init: Some(data), .. } = &mut global.kind else { continue };
            data.references.sort_by_key(|reference| reference.offset);
            let complaint = if data.references.windows(2).any(|pair| pair[0].offset + 4 > pair[1].offset) {
                "has addresses that overlap"
            } else if data.references.iter().any(|reference| thread_locals[reference.target.as_u32() as usize]) {
                "cannot hold the address of thread-local data"
            } else if holds_bytes_under_addresses(data) {
                "has bytes other than zero where an address is put"
            } else {
                continue;
            };
            return Err(about(global, complaint));
        }
        Ok(())
    }
}

fn finish_linkage(global: &mut ir::Global) -> Result<()> {
    match (global.linkage, global.is_defined()) {
        (Linkage::Internal, false) => return Err(about(global, "is internal, and so needs a body")),
        (Linkage::Internal, true) => (global.visibility, global.dso_local) = (ir::Visibility::Default, true),
        (Linkage::Weak, false) if global.linkonce => return Err(about(global, "is link-once, and so needs a body")),
        (Linkage::Weak, false) => global.linkage = Linkage::ExternWeak,
        _ => global.dso_local = global.visibility == ir::Visibility::Hidden,
    }
    Ok(())
}

/// The builder writes all initial bytes as one run, from offset zero.
fn holds_bytes_under_addresses(data: &ir::Data) -> bool {
    let covered =
        |reference: &Reference| data.bytes.iter().skip(reference.offset as usize).take(4).any(|&byte| byte != 0);
    data.references.iter().any(covered)
}
