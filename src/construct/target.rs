//! What a module says about its target, and what follows from that for its globals.

use super::{BodyBuilder, Prototypes};
use crate::ir::{
    Align, CallConv, CallFlags, ComdatKind, Fault, Global, GlobalKind, Module, ParamFlags, Pos, Result, Shape, Type,
};
use crate::target::TargetOverride;

/// A module's `target triple` or `target datalayout`, and where it stands. It is empty if there is none.
pub type Stated<'a> = (&'a [u8], Pos);

/// Chooses the system and the data layout. No struct may have been made yet.
pub fn set_target(module: &mut Module, overrides: TargetOverride, triple: Stated, layout: Stated) -> Result<()> {
    let name = String::from_utf8_lossy(triple.0);
    module.system = overrides.system(&name).ok_or_else(|| {
        let name = name.escape_debug();
        let advice = "generate the IR with --target=i686-linux-gnu";
        Fault::at(
            triple.1,
            format!("this module is for the target '{name}', not for 32-bit x86 with ELF or COFF; {advice}"),
        )
    })?;
    module.types.layout = match module.system.layout.amended(layout.0) {
        Ok(layout) => layout,
        Err(_) if overrides.replaces_layout() => module.system.layout,
        Err(item) => {
            let (item, triple) = (item.escape_ascii(), module.system.triple);
            let message = format!("this data layout is for another target: {triple} has no '{item}'");
            return Err(Fault::at(layout.1, format!("{message}; generate the IR with --target={triple}")));
        }
    };
    Ok(())
}

/// Checks the comdats against the object format, and notes what decorates each function's name there.
pub(super) fn fit_format(module: &mut Module, prototypes: &Prototypes) -> Result<()> {
    if !module.system.is_coff() {
        let is_foreign = |kind| !matches!(kind, ComdatKind::Any | ComdatKind::NoDeduplicate);
        let mut members = module.globals.values().filter_map(|it| Some((it.pos, module.comdats[it.comdat?].kind)));
        let Some((pos, kind)) = members.find(|&(_, kind)| is_foreign(kind)) else { return Ok(()) };
        let (_, name) = ComdatKind::NAMES.into_iter().find(|row| row.0 == kind).expect("each kind has a name");
        return Err(Fault::at(pos, format!("the comdat kind '{name}' is not supported in ELF")));
    }
    for id in module.globals.keys() {
        let function = if let GlobalKind::Alias { target, .. } = module[id].kind { target } else { id };
        let Some(prototype) = prototypes.by_global.get(function).copied().flatten() else { continue };
        let parameters = prototypes.parameters[prototype.parameters].iter();
        let mut counted = parameters.filter(|it| !it.attrs.flags.contains(ParamFlags::SRET)).peekable();
        let is_open = prototype.flags.contains(CallFlags::VARIADIC) && counted.peek().is_some();
        if matches!(prototype.conv, CallConv::StdCall | CallConv::FastCall | CallConv::VectorCall) && !is_open {
            let sizes = counted.map(|it| match it.attrs.flags.contains(ParamFlags::BYVAL) {
                true => it.attrs.size,
                false => module.types.size(it.ty) as u32,
            });
            let bytes = sizes.map(|size| size.saturating_add(3) & !3).fold(0, u32::saturating_add);
            module.globals[id].annotate().decoration = Some((prototype.conv, bytes));
        }
    }
    Ok(())
}

impl BodyBuilder<'_> {
    /// What a variable of type `ty` is aligned to. LLVM's optimiser counts on more than the type needs.
    pub fn variable_align(&self, global: &Global, ty: Type, stated: Option<Align>) -> Align {
        let GlobalKind::Variable { size, init: Some(_), .. } = global.kind else {
            return stated.unwrap_or_else(|| Align::of(self.types.align(ty)));
        };
        match stated {
            // Those of one section may be meant to lie side by side.
            Some(stated) if global.section.is_some() => stated,
            Some(stated) => stated.max(Align::of(self.types.align(ty))),
            None => Align::of(self.preferred_align(ty).max(if size > 16 { 16 } else { 1 })),
        }
    }

    fn preferred_align(&self, mut ty: Type) -> u32 {
        while let Some(aggregate) = self.types.aggregate(ty) {
            match aggregate.shape {
                Shape::Array { element, .. } => ty = element,
                Shape::Struct { .. } => return aggregate.align.max(self.types.layout.preferred_for_structs),
            }
        }
        let is_wide = ty == Type::F64 || ty.is_int() && ty.bits() > 32;
        self.types.align(ty).max(if is_wide { 8 } else { 1 })
    }
}
