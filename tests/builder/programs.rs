//! Whole programs.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use icefold::{BinaryOp, Comparison, Conversion, FileType, FunctionBuilder, Module, ModuleBuilder, OptLevel, Options};
use icefold::{Type, Value};

/// Gives `command` its standard input, and waits for it.
pub fn feed(command: &mut Command, input: &[u8]) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

fn run(module: &Module, name: &str) -> [Output; 2] {
    [OptLevel::O0, OptLevel::O2].map(|level| {
        let executable = module.compile(&Options::new().opt_level(level).file_type(FileType::Executable)).unwrap();
        // Were this process to write the file, another test's child could still hold it open when it is run.
        let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
        feed(Command::new("sh").args(["-c", r#"cat > "$0" && chmod +x "$0" && "$0""#]).arg(path), &executable)
    })
}

/// Makes `main` return the number of the first check that fails.
struct Checks<'m> {
    f: FunctionBuilder<'m>,
    count: i64,
}

impl Checks<'_> {
    fn int(&mut self, found: Value, ty: Type, expected: i64) {
        self.count += 1;
        let f = &mut self.f;
        let (expected, wrong, right) = (f.int(ty, expected), f.block(), f.block());
        let same = f.compare(Comparison::Eq, found, expected);
        f.branch(same, right, wrong);
        f.switch_to(wrong);
        let number = f.int(Type::I32, self.count);
        f.ret(Some(number));
        f.switch_to(right);
    }

    fn double(&mut self, found: Value, expected: f64) {
        let bits = self.f.convert(Conversion::Bitcast, found, Type::I64);
        self.int(bits, Type::I64, expected.to_bits() as i64);
    }

    fn arithmetic(&mut self) {
        use BinaryOp::*;
        let (a, b) = (-77_000_000_005i64, 9i64);
        let (x, y, unsigned) = (self.f.int(Type::I64, a), self.f.int(Type::I64, b), a as u64);
        let signed = [(Add, a + b), (Sub, a - b), (Mul, a * b), (SDiv, a / b), (SRem, a % b), (AShr, a >> b)];
        let logic = [(And, a & b), (Or, a | b), (Xor, a ^ b), (Shl, a << b)];
        let unsigned = [(UDiv, unsigned / 9), (URem, unsigned % 9), (LShr, unsigned >> 9)];
        for (op, expected) in signed.into_iter().chain(logic).chain(unsigned.map(|(op, bits)| (op, bits as i64))) {
            let found = self.f.binary(op, x, y);
            self.int(found, Type::I64, expected);
        }
        let (x, y) = (self.f.float(Type::F64, 7.0), self.f.float(Type::F64, 2.0));
        for (op, expected) in [(FAdd, 9.0), (FSub, 5.0), (FMul, 14.0), (FDiv, 3.5)] {
            let found = self.f.binary(op, x, y);
            self.double(found, expected);
        }
    }

    fn comparisons(&mut self) {
        use Comparison::*;
        let ints = [(-1, 1), (1, 1), (1, -1)].map(|(a, b)| [a, b].map(|n| self.f.int(Type::I8, n)));
        let floats = [(1.0, 2.0), (2.0, 2.0), (2.0, 1.0), (f64::NAN, 1.0)];
        let floats = floats.map(|(a, b)| [a, b].map(|n| self.f.float(Type::F32, n)));
        let of_ints = [(Eq, "010"), (Ne, "101"), (Slt, "100"), (Sle, "110"), (Sgt, "001"), (Sge, "011")];
        let of_unsigned = [(Ult, "001"), (Ule, "011"), (Ugt, "100"), (Uge, "110")];
        let of_floats = [(Feq, "0100"), (Fne, "1011"), (Flt, "1000"), (Fle, "1100"), (Fgt, "0010"), (Fge, "0110")];
        for (table, pairs) in [(&of_ints[..], &ints[..]), (&of_unsigned, &ints), (&of_floats, &floats)] {
            for &(comparison, outcomes) in table {
                for (&[a, b], outcome) in pairs.iter().zip(outcomes.chars()) {
                    let found = self.f.compare(comparison, a, b);
                    self.int(found, Type::I1, (outcome == '1').into());
                }
            }
        }
    }

    fn conversions(&mut self) {
        use Conversion::*;
        let start = self.f.int(Type::I16, -2);
        let chains: [(&[(Conversion, Type)], i64); 4] = [
            (&[(ZExt, Type::I32), (IntToPtr, Type::PTR), (PtrToInt, Type::I32)], 65534),
            (&[(Trunc, Type::I8), (SExt, Type::I32)], -2),
            (&[(SiToFp, Type::F32), (FpExt, Type::F64), (FpToSi, Type::I32)], -2),
            (&[(UiToFp, Type::F64), (FpTrunc, Type::F32), (FpToUi, Type::I32)], 65534),
        ];
        for (chain, expected) in chains {
            let found = chain.iter().fold(start, |value, &(conversion, to)| self.f.convert(conversion, value, to));
            self.int(found, Type::I32, expected);
        }
    }

    fn memory_and_calls(&mut self) {
        let f = &mut self.f;
        let (table, counter) =
            (f.module().constant("a \"table\"", &[1, 0, 2, 0, 3, 0], 2), f.module().data("n", &[5], 64, 4));
        let pick = f.module().function("pick", &[Type::I32], Type::I32);
        f.module().make_internal(pick);
        let mut g = f.module().define(pick);
        let (key, result, [one, other, done]) = (g.parameter(0), g.variable(Type::I32), [(); 3].map(|()| g.block()));
        g.switch(key, &[(-1, one), (5, one), (7, done)], other);
        g.switch_to(other);
        g.unreachable();
        g.switch_to(one);
        g.set(result, key);
        g.jump(done);
        g.switch_to(done);
        let result = g.get(result);
        g.ret(Some(result));
        g.finish();

        let (table, counter, address) = (f.address_of(table), f.address_of(counter), f.address_of(pick));
        let (slot, two, seven, no) =
            (f.stack_slot(8, 32), f.int(Type::I32, 2), f.int(Type::I32, 7), f.int(Type::I1, 0));
        let third = f.element(table, two, 2);
        f.store(third, slot);
        let third = f.load(Type::PTR, slot);
        let (third, five) = (f.load(Type::I16, third), f.load(Type::I32, counter));
        let (assigned, unassigned) = (f.call(pick, &[five]), f.call_indirect(address, &[seven], Type::I32));
        let chosen = f.select(no, two, seven);
        self.int(third, Type::I16, 3);
        for (found, expected) in [(assigned, 5), (unassigned, 0), (chosen, 7)] {
            self.int(found, Type::I32, expected);
        }
    }
}

fn checking_module() -> Module {
    let mut builder = ModuleBuilder::new();
    let main = builder.function("main", &[], Type::I32);
    let mut checks = Checks { f: builder.define(main), count: 0 };
    checks.arithmetic();
    checks.comparisons();
    checks.conversions();
    checks.memory_and_calls();
    let passed = checks.f.int(Type::I32, 200);
    checks.f.ret(Some(passed));
    checks.f.finish();
    builder.finish().unwrap()
}

pub fn example_module() -> Module {
    crate::tiny::compile("primes.tiny", include_str!("../../examples/primes.tiny")).unwrap()
}

fn variadic_module() -> Module {
    let mut builder = ModuleBuilder::new();
    let printf = builder.variadic_function("printf", &[Type::PTR], Type::I32);
    let (format, greet) = (builder.constant("format", b"%g\n\0", 1), builder.function("greet", &[], Type::VOID));
    let mut f = builder.define(greet);
    let arguments = [f.address_of(format), f.float(Type::F64, 0.1)];
    f.call(printf, &arguments);
    f.ret(None);
    f.finish();
    builder.finish().unwrap()
}

pub fn every_operation_computes_its_value() {
    for output in run(&checking_module(), "operations") {
        assert_eq!(output.status.code(), Some(200));
    }
}

pub fn the_example_language_runs() {
    for output in run(&example_module(), "primes") {
        assert_eq!(
            String::from_utf8_lossy(&output.stdout),
            "10000000019\n10000000033\n10000000061\n2432902008176640000\n"
        );
        assert!(output.status.success());
    }
}

pub fn printed_modules_mean_the_same() {
    assert_eq!(icefold::testing::interpret(&checking_module().to_string()).unwrap(), 200);
    let (example, variadic) = (example_module().to_string(), variadic_module().to_string());
    assert!(example.contains("phi i64") && !example.contains("alloca"), "{example}");
    assert!(variadic.contains("declare i32 @printf(ptr, ...)"), "{variadic}");
    assert_eq!(
        icefold::compile(variadic, &Options::new()).unwrap(),
        variadic_module().compile(&Options::new()).unwrap()
    );
}

pub fn llc_accepts_printed_modules() {
    for module in [checking_module(), example_module(), variadic_module()] {
        assert!(feed(Command::new("llc-22").arg("-filetype=null"), module.to_string().as_bytes()).status.success());
    }
}
