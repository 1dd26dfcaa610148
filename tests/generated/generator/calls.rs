//! Functions, their conventions, and calls.

use super::body::Body;
use super::memory::{Address, MEMORY_WORDS, Storage};
use super::types::{DOUBLE, I32, I64, Type, Value};
use super::{Features, Generator, list};

/// The most instructions that one call statement may run, with its repeats.
const DEAREST_CALL: u32 = 3000;
/// How often `@checksum` calls each function, if it is cheap.
const RUNS: u32 = 4;

#[derive(Clone)]
enum Param {
    /// With its attributes.
    Direct(Type, String),
    /// So many bytes.
    ByVal(u32),
    Sret(Type),
}

#[derive(Clone, Default)]
pub struct Callee {
    pub name: String,
    convention: &'static str,
    params: Vec<Param>,
    /// What callers pass after the `...`.
    variadic: Option<Vec<Type>>,
    /// With its attributes.
    result: Option<(Type, String)>,
    /// The most instructions that a call runs.
    pub cost: u32,
    /// The function whose prototype this one shares, so that it may end in a `musttail` call of it.
    twin: Option<usize>,
    /// The values of `params`, inside the function.
    arguments: Vec<Value>,
}

impl Param {
    fn ty(&self) -> &Type {
        if let Self::Direct(ty, _) = self { ty } else { &Type::Ptr }
    }

    fn spell(&self, name: &str) -> String {
        match self {
            Self::Direct(ty, attributes) => format!("{ty} {attributes}{name}"),
            Self::ByVal(size) => format!("ptr byval([{size} x i8]) align 4 {name}"),
            Self::Sret(ty) => format!("ptr sret({ty}) {name}"),
        }
    }
}

impl Callee {
    fn returns(&self) -> String {
        let result = self.result.as_ref().map_or("void".into(), |(ty, attributes)| format!("{attributes}{ty}"));
        format!("{}{result}", self.convention)
    }

    fn with_dots(&self, params: impl Iterator<Item = String>) -> String {
        list(params.chain(self.variadic.as_ref().map(|_| "...".into())))
    }

    fn prototype(&self) -> String {
        let params = self.params.iter().zip(&self.arguments).map(|(param, value)| param.spell(&value.name));
        format!("{} {}({})", self.returns(), self.name, self.with_dots(params))
    }

    pub fn declaration(&self) -> String {
        format!("\ndeclare {}\n", self.prototype())
    }
}

impl Generator {
    fn extension(&mut self, ty: &Type) -> String {
        if matches!(ty, Type::Int(..32)) {
            self.choices.pick(&["", "zeroext ", "signext "]).into()
        } else {
            String::new()
        }
    }

    fn new_prototype(&mut self) -> Callee {
        let convention = self.choices.pick(&[
            "",
            "",
            "",
            "fastcc ",
            "fastcc ",
            "x86_stdcallcc ",
            "x86_fastcallcc ",
            "x86_thiscallcc ",
            "tailcc ",
            "tailcc ",
            "preserve_mostcc ",
            "preserve_allcc ",
        ]);
        // llc cannot compile these for 32-bit x86.
        let is_ours = convention.starts_with("preserve") && !self.allowed.contains(Features::BEYOND_LIBGCC);
        let convention = if is_ours { "" } else { convention };
        let mut callee = Callee { convention, ..Callee::default() };
        match (self.choices.below(8), self.new_type()) {
            (6, _) => {}
            (7, ty) => callee.params.push(Param::Sret(ty)),
            (_, ty) => callee.result = Some((ty.clone(), self.extension(&ty))),
        }
        if convention == "x86_thiscallcc " {
            callee.params.push(Param::Direct(Type::Ptr, String::new()));
        }
        let in_registers = convention != "x86_thiscallcc " && self.choices.one_in(3);
        for index in 0..self.choices.pick(&[1, 2, 2, 3, 3, 4, 5, 9]) {
            let ty = self.new_type();
            // No front end asks fastcall for more registers than it has, and llc makes nonsense of it.
            let fits = if convention == "x86_fastcallcc " { index < 2 && ty.bits() <= 32 } else { ty.bits() <= 64 };
            let inreg = if in_registers && fits && matches!(ty, Type::Int(_) | Type::Ptr) { "inreg " } else { "" };
            let attributes = self.extension(&ty) + inreg;
            let by_value = Param::ByVal(self.choices.pick(&[4, 8, 12, 7, 20, 80]));
            callee.params.push(if self.choices.one_in(12) { by_value } else { Param::Direct(ty, attributes) });
        }
        if convention.is_empty() && !in_registers && self.choices.one_in(5) {
            let (wide, floats) = (self.weight(Features::I64, 2), self.weight(Features::FLOATS, 2));
            let types = [(2, &I32), (1, &Type::Ptr), (wide, &I64), (floats, &Type::Float(DOUBLE))];
            callee.variadic = Some((0..self.choices.below(5)).map(|_| self.choices.weighted(&types).clone()).collect());
        }
        callee
    }

    fn begin_body(&mut self, features: Features) {
        self.body = Body::default();
        (self.body.features, self.body.hash) = (features, "@hash".into());
        let entry = self.new_block(&[]);
        self.place_block(entry);
    }

    pub fn open_function(&mut self) {
        let often =
            Features::I64 | Features::INTRINSICS | Features::RARE_FLOATS | Features::X87 | Features::BEYOND_LIBGCC;
        let mut features = self.allowed & Features::LIBRARIES;
        for feature in self.allowed - Features::LIBRARIES {
            let odds = if often.contains(feature) { 2 } else { 3 };
            features.set(feature, self.choices.one_in(odds.min(self.allowed.bits().count_ones())));
        }
        self.begin_body(features);

        let twin = self.callees.len().checked_sub(1).filter(|_| self.choices.one_in(5));
        let mut callee = match twin {
            Some(twin) => self.callees[twin].clone(),
            None => self.new_prototype(),
        };
        (callee.name, callee.cost, callee.twin) = (format!("@f{}", self.callees.len()), 0, twin);
        callee.arguments = callee.params.iter().map(|param| self.fresh(param.ty())).collect();
        self.body.callee = callee.clone();
        if !self.choices.one_in(3) {
            let hash = self.alloca("i32");
            self.line(format_args!("store i32 0, {hash}"));
            self.body.hash = hash.name;
        }

        for (param, pointer) in callee.params.iter().zip(callee.arguments) {
            match *param {
                Param::Direct(..) => self.define(pointer),
                Param::ByVal(size) => self.body.storage.push(Storage::Buffer {
                    address: Address { pointer, align: 4 },
                    size,
                    is_scoped: false,
                }),
                Param::Sret(_) => {}
            }
        }
        if let Some(types) = callee.variadic {
            let list = [self.alloca("ptr")];
            self.intrinsic("va_start", &[&Type::Ptr], None, &list);
            for ty in types {
                let argument = self.emit(&ty, format_args!("va_arg {}, {ty}", list[0]));
                self.define(argument);
            }
            self.intrinsic("va_end", &[&Type::Ptr], None, &list);
        }
    }

    pub fn close_function(&mut self) {
        while !self.body.regions.is_empty() {
            self.close_arm();
        }
        self.write_return();
        let attributes = self.choices.pick(&[
            "",
            "nounwind ",
            "nounwind ",
            "\"frame-pointer\"=\"all\" ",
            "optsize ",
            "\"stackrealign\" ",
        ]);
        self.end_body(attributes);
    }

    fn end_body(&mut self, attributes: &str) {
        let callee = std::mem::take(&mut self.body.callee);
        let local = self.choices.maybe(2, "dso_local");
        let mut attributes = attributes.to_owned();
        if self.body.unwinds {
            self.declarations.insert("define weak i32 @personality(...) { unreachable }".into());
            attributes += "personality ptr @personality ";
        }
        self.definitions.push(format!(
            "\ndefine {local}{} {attributes}{{\n{}}}\n",
            callee.prototype(),
            self.body.text()
        ));
        self.callees.push(callee);
    }

    pub fn next_function(&mut self) {
        self.close_function();
        self.open_function();
    }

    fn affordable(&mut self, wanted: impl Fn(usize, &Callee) -> bool) -> Option<Callee> {
        let suits = |&(index, callee): &(usize, &Callee)| {
            callee.cost * self.body.repeats() + self.body.callee.cost / 4 <= DEAREST_CALL && wanted(index, callee)
        };
        let found: Vec<_> = self.callees.iter().enumerate().rev().filter(suits).map(|(_, callee)| callee).collect();
        (!found.is_empty()).then(|| self.choices.pick(&found).clone())
    }

    pub fn write_return(&mut self) {
        let own = self.body.callee.clone();
        let result_type = |callee: &Callee| callee.result.as_ref().map(|(ty, _)| ty.clone());
        // With every register taken, none is left for the callee's address in position-independent code.
        let is_plain = |param: &Param| matches!(param, Param::Direct(_, attributes) if !attributes.contains("inreg"));
        let sibling = self.choices.one_in(2).then(|| {
            self.affordable(|_, callee| {
                let narrows = matches!((result_type(callee), result_type(&own)), (Some(Type::Int(from)), Some(Type::Int(to))) if from > to);
                (result_type(callee) == result_type(&own) || narrows) && !matches!(callee.params[0], Param::Sret(_))
            })
        });
        let sibling = sibling.flatten().map(|callee| (self.arguments(&callee, Self::operand), callee));
        let mut result = result_type(&own).filter(|_| sibling.is_none()).map(|ty| self.operand(&ty));
        if let Some(Param::Sret(ty)) = own.params.first() {
            let value = self.operand(ty);
            self.line(format_args!("store {value}, {}", own.arguments[0]));
        }

        self.observe_since((0, 0));
        let hash = std::mem::replace(&mut self.body.hash, "@hash".into());
        if hash != "@hash" {
            let sum = self.emit(&I32, format_args!("load i32, ptr {hash}"));
            self.add_to_hash(&sum);
        }
        self.body.hash = hash;

        if let Some((args, callee)) = sibling {
            let is_twin = own.twin.is_some_and(|twin| self.callees[twin].name == callee.name);
            let must = is_twin
                && callee.params.iter().all(is_plain)
                && callee.variadic.is_none()
                && !own.convention.starts_with("preserve")
                && self.choices.one_in(2);
            result = self.call(if must { "musttail call" } else { "tail call" }, &callee, &callee.name, &args, "");
            result = result.zip(result_type(&own)).map(|(value, ty)| self.cast("trunc", &value, &ty));
        }
        self.line(format_args!("ret {}", result.map_or("void".into(), |value| value.to_string())));
    }

    fn arguments(&mut self, callee: &Callee, mut direct: impl FnMut(&mut Self, &Type) -> Value) -> Vec<Value> {
        let mut args = Vec::new();
        for param in &callee.params {
            args.push(match param {
                Param::Direct(ty, _) => direct(self, ty),
                Param::ByVal(size) => match self.address(*size) {
                    Address { pointer, align: 4.. } => pointer,
                    _ => super::memory::constant_pointer(4),
                },
                Param::Sret(ty) => self.alloca(ty),
            });
        }
        args.extend(callee.variadic.iter().flatten().map(|ty| direct(self, ty)));
        args
    }

    fn call(&mut self, verb: &str, callee: &Callee, target: &str, args: &[Value], edges: &str) -> Option<Value> {
        self.body.callee.cost += callee.cost * self.body.repeats();
        let types = callee.with_dots(callee.params.iter().map(|param| param.ty().to_string()));
        let types = if callee.variadic.is_some() { format!(" ({types})") } else { String::new() };
        let spell = |(index, arg): (usize, &Value)| {
            callee.params.get(index).map_or(arg.to_string(), |param| param.spell(&arg.name))
        };
        let call =
            format!("{verb} {}{types} {target}({}){edges}", callee.returns(), list(args.iter().enumerate().map(spell)));
        if let Some((ty, _)) = &callee.result {
            return Some(self.emit(ty, call));
        }
        self.line(call);
        None
    }

    /// What a call has left in its `sret` argument.
    fn returned_in_memory(&mut self, callee: &Callee, args: &[Value]) -> Option<Value> {
        let Some(Param::Sret(ty)) = callee.params.first() else { return None };
        Some(self.emit(ty, format_args!("load {ty}, {}", args[0])))
    }

    pub fn call_any(&mut self) {
        let Some(callee) = self.affordable(|_, _| true) else { return };
        let mut target = Type::Ptr.named(&callee.name);
        if self.choices.one_in(4) {
            let slot = self.alloca("ptr");
            self.line(format_args!("store volatile {target}, {slot}"));
            target = self.emit(&Type::Ptr, format_args!("load ptr, {slot}"));
        }
        let args = self.arguments(&callee, Self::operand);
        let result = if self.choices.one_in(4) {
            self.invoke(|this, edges| this.call("invoke", &callee, &target.name, &args, edges))
        } else {
            self.call("call", &callee, &target.name, &args, "")
        };
        if let Some(result) = result.or_else(|| self.returned_in_memory(&callee, &args))
            && !self.choices.one_in(6)
        {
            self.define(result);
        }
    }

    /// Calls every function on constants, and sums the results and all of `@memory`.
    pub fn write_checksum(&mut self) {
        self.begin_body(Features::empty());
        self.body.callee = Callee { name: "@checksum".into(), result: Some((I32, String::new())), ..Callee::default() };
        for (index, callee) in self.callees.clone().iter().enumerate() {
            for run in 0..RUNS.min(1 + DEAREST_CALL / callee.cost) {
                let seed = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835_u128.wrapping_pow(2 + run + RUNS * index as u32);
                self.choices = super::Choices::new((seed ^ seed >> 64).to_le_bytes());
                let args = self.arguments(callee, Self::constant);
                let result = self.call("call", callee, &callee.name, &args, "");
                if let Some(result) = result.or_else(|| self.returned_in_memory(callee, &args)) {
                    self.observe(&result);
                }
            }
        }
        let from = self.body.current();
        self.line(format_args!(
            "br label %scan
scan:
  %index = phi i32 [ 0, %b{from} ], [ %next, %scan ]
  %sum = phi i32 [ 0, %b{from} ], [ %total, %scan ]
  %address = getelementptr i32, ptr @memory, i32 %index
  %word = load i32, ptr %address
  %scaled = mul i32 %sum, 16777619
  %total = add i32 %scaled, %word
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, {MEMORY_WORDS}
  br i1 %more, label %scan, label %done
done:
  %hash = load i32, ptr @hash
  %checksum = xor i32 %hash, %total
  ret i32 %checksum"
        ));
        self.end_body("");
    }
}
