//! Globals, and the finished module.

use std::fmt;

use rustc_hash::FxHashMap;

use super::handles::Owner;
use super::lines::DebugInfo;
use super::properties::Description;
use super::{FunctionBuilder, Global, Type};
use crate::api::{Error, Options};
use crate::construct::{Parameter, Prototype, Prototypes};
use crate::driver::{self, Inspection, Report};
use crate::ir::{self, CallFlags, Data, Fault, Function, GlobalId, GlobalKind, Linkage, Result};
use crate::{print, verify};

/// Collects functions and data, and makes a [`Module`] of them.
///
/// Only [`finish`](Self::finish) can fail: it reports the first misuse of this builder or of its
/// function builders. No misuse causes a panic.
///
/// ```
/// use icefold::{BinaryOp, ModuleBuilder, Options, Type};
///
/// let mut builder = ModuleBuilder::new();
/// let double = builder.function("double", &[Type::I64], Type::I64);
/// let mut f = builder.define(double);
/// let x = f.parameter(0);
/// let sum = f.binary(BinaryOp::Add, x, x);
/// f.ret(Some(sum));
/// f.finish();
///
/// let module = builder.finish()?;
/// assert!(module.to_string().contains("define i64 @double(i64 %v0)"));
/// assert!(module.compile(&Options::new())?.starts_with(b"\x7fELF"));
/// # Ok::<(), icefold::Error>(())
/// ```
#[derive(Debug)]
pub struct ModuleBuilder {
    pub(super) owner: Owner,
    pub(super) module: Module,
    pub(super) prototypes: Prototypes,
    pub(super) descriptions: FxHashMap<GlobalId, Description>,
    misuse: Option<Fault>,
}

/// A verified module. It displays as LLVM IR without debug information, which both icefold and LLVM accept.
#[derive(Debug)]
pub struct Module {
    pub(super) ir: ir::Module<'static>,
    /// One for each of the module's definitions.
    pub(super) bodies: Vec<Function>,
    pub(super) debug: DebugInfo,
}

impl Default for ModuleBuilder {
    fn default() -> Self {
        Self::new()
    }
}

impl ModuleBuilder {
    /// A builder with nothing in it.
    pub fn new() -> Self {
        let module = Module { ir: ir::Module::default(), bodies: Vec::new(), debug: DebugInfo::default() };
        Self {
            owner: Owner::new(),
            module,
            prototypes: Prototypes::default(),
            descriptions: FxHashMap::default(),
            misuse: None,
        }
    }

    /// Declares a function with C's calling convention. Unless it is [`define`](Self::define)d, the
    /// linker has to find it.
    pub fn function(&mut self, name: &str, parameters: &[Type], result: Type) -> Global {
        self.declare(name, parameters, result, false)
    }

    /// Declares a function that takes more arguments after its parameters, as `printf` does.
    pub fn variadic_function(&mut self, name: &str, parameters: &[Type], result: Type) -> Global {
        self.declare(name, parameters, result, true)
    }

    /// Adds bytes that the program must not change. `align` is a power of two.
    pub fn constant(&mut self, name: &str, bytes: &[u8], align: u32) -> Global {
        self.add_data(name, true, bytes, bytes.len(), align)
    }

    /// Adds `size` bytes of writable memory, which begin with `initial` and go on with zeros.
    pub fn data(&mut self, name: &str, initial: &[u8], size: usize, align: u32) -> Global {
        self.add_data(name, false, initial, size, align)
    }

    /// Declares data that the linker has to find.
    pub fn external_data(&mut self, name: &str) -> Global {
        let id =
            self.attempt(None, |this| this.add(name, GlobalKind::Variable { constant: false, size: 0, init: None }));
        Global(self.owner.wrap(id))
    }

    /// Hides a definition from other modules, as C's `static` does.
    pub fn make_internal(&mut self, global: Global) {
        self.attempt(None, |this| {
            let global = &mut this.module.ir.globals[this.owner.open(global.0, "global")?];
            (global.linkage, global.linkonce, global.odr) = (Linkage::Internal, false, false);
            Ok(())
        });
    }

    /// Starts the body of a declared function.
    pub fn define(&mut self, function: Global) -> FunctionBuilder<'_> {
        let id = self.attempt(None, |this| {
            let id = this.owner.open(function.0, "global")?;
            let global = &mut this.module.ir.globals[id];
            match &mut global.kind {
                GlobalKind::Function { body: body @ None, .. } => *body = Some(0..0),
                GlobalKind::Function { .. } => return Err(about(global, "is defined twice")),
                _ => return Err(about(global, "is not a function")),
            }
            Ok(id)
        });
        self.settle(function);
        FunctionBuilder::new(self, id)
    }

    /// Checks that nothing is missing, and gives the module.
    ///
    /// # Errors
    ///
    /// The first misuse, such as operands of different types, a block with no terminator, or a
    /// handle from another builder. The message names the function.
    ///
    /// ```
    /// use icefold::{ModuleBuilder, Type};
    ///
    /// let mut builder = ModuleBuilder::new();
    /// let main = builder.function("main", &[], Type::I32);
    /// let mut f = builder.define(main);
    /// let wide = f.int(Type::I64, 0);
    /// f.ret(Some(wide));
    /// f.finish();
    /// let error = builder.finish().unwrap_err();
    /// assert_eq!(error.message(), "in function 'main': type mismatch: expected i32, found i64");
    /// ```
    pub fn finish(mut self) -> std::result::Result<Module, Error> {
        self.attempt(None, |this| {
            for global in this.module.ir.globals.values() {
                if matches!(&global.kind, GlobalKind::Function { body: Some(body), .. } if body.is_empty()) {
                    return Err(about(global, "was never finished; call finish() on its builder"));
                }
            }
            this.finish_globals()?;
            verify::data_size(&this.module.ir)
        });
        self.misuse.map_or(Ok(self.module), |fault| Err(Error::unlocated(fault.into())))
    }

    /// Takes a step, unless an earlier one has failed. A fault is kept for [`Self::finish`].
    pub(super) fn attempt<T>(
        &mut self,
        within: Option<Global>,
        step: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Option<T> {
        if self.misuse.is_some() {
            return None;
        }
        let outcome = within.map(|function| self.owner.open(function.0, "function")).transpose().and_then(|within| {
            step(self).map_err(|fault| match within.map(|id| String::from_utf8_lossy(&self.module.ir[id].name)) {
                Some(name) => Fault::unlocated(format!("in function '{name}': {}", fault.message())),
                None => fault,
            })
        });
        outcome.map_err(|fault| self.misuse = Some(fault)).ok()
    }

    fn declare(&mut self, name: &str, parameters: &[Type], result: Type, variadic: bool) -> Global {
        let id = self.attempt(None, |this| {
            let id = this.add(name, GlobalKind::Function { attrs: Default::default(), body: None })?;
            if parameters.contains(&Type::VOID) {
                return Err(about(&this.module.ir[id], "has a void parameter"));
            }
            let types = parameters.iter().map(|&ty| this.value_type(ty)).collect::<Result<Vec<_>>>()?;
            let parameters = types.into_iter().map(|ty| Parameter { ty, attrs: Default::default(), name: 0 });
            let mut prototype =
                Prototype::new(this.result_type(result)?, this.prototypes.parameters.collect(parameters));
            prototype.flags.set(CallFlags::VARIADIC, variadic);
            this.prototypes.by_global[id] = Some(prototype);
            Ok(id)
        });
        Global(self.owner.wrap(id))
    }

    fn add_data(&mut self, name: &str, constant: bool, initial: &[u8], size: usize, align: u32) -> Global {
        let id = self.attempt(None, |this| {
            let align = verify::alignment(align.into(), 0)?;
            let size = u32::try_from(size).ok().filter(|_| initial.len() <= size);
            let size = size.ok_or_else(|| {
                Fault::unlocated(format!("the size of '{name}' is too small for its bytes, or 4 GiB or more"))
            })?;
            let mut data = Data::default();
            data.write(0, initial);
            let id = this.add(name, GlobalKind::Variable { constant, size, init: Some(Box::new(data)) })?;
            this.module.ir.globals[id].align = align;
            Ok(id)
        });
        Global(self.owner.wrap(id))
    }

    fn add(&mut self, name: &str, kind: GlobalKind) -> Result<GlobalId> {
        verify::symbol_name(name.as_bytes(), 0)?;
        let (module, global) = (&mut self.module.ir, ir::Global::new(name.as_bytes().to_vec().into(), 0, kind));
        if name.starts_with("llvm.") {
            return Err(about(&global, "has a name that LLVM reserves"));
        }
        if module.by_name.insert(global.name.clone(), module.globals.next_key()).is_some() {
            return Err(about(&global, "is declared twice"));
        }
        self.prototypes.by_global.push(None);
        Ok(module.globals.push(global))
    }
}

pub(super) fn about(global: &ir::Global, complaint: &str) -> Fault {
    Fault::unlocated(format!("'{}' {complaint}", String::from_utf8_lossy(&global.name)))
}

impl Module {
    /// Compiles it to the kind of file that `options` asks for.
    ///
    /// # Errors
    ///
    /// An executable was asked for, and the module does not define `main`, or something that it uses.
    pub fn compile(&self, options: &Options) -> std::result::Result<Vec<u8>, Error> {
        let input = driver::Input::Built(&self.ir, &self.bodies, &self.debug.metadata);
        let image = driver::compile_input(input, &options.0, &Inspection::default(), &mut Report::default());
        image.map(|image| image.into_bytes()).map_err(Error::unlocated)
    }
}

impl fmt::Display for Module {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&print::module(&self.ir, &self.bodies))
    }
}
