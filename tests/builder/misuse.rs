//! No sequence of calls panics, and none gives a module that does not compile.

use icefold::{AtomicOp, Call, Ordering, Passing, Property};
use icefold::{BinaryOp, Comparison, Conversion, FunctionBuilder, ModuleBuilder, OptLevel, Options, Type, Value};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// It is given a builder for `f(i32)`, with its parameter.
type InFunction = fn(&mut FunctionBuilder, Value);
type InModule = fn(&mut ModuleBuilder);

const IN_FUNCTIONS: &[(InFunction, &str)] = &[
    (|_, _| {}, "in function 'f': block b0 needs a terminator"),
    (|f, _| _ = f.parameter(1), "no parameter 1"),
    (|f, x| _ = f.binary(BinaryOp::FAdd, x, x), "'fadd' does not apply to the type i32"),
    (|f, x| _ = f.convert(Conversion::ZExt, x, Type::I8), "invalid cast"),
    (|f, x| _ = f.load(Type::I32, x), "expected ptr, found i32"),
    (|f, x| f.ret(Some(x)), "expected void, found i32"),
    (|f, _| _ = f.int(Type::F32, 1), "needs an integer"),
    (|f, _| _ = f.float(Type::I32, 1.0), "needs a float"),
    (|f, _| _ = f.variable(Type::VOID), "no size"),
    (|f, x| _ = f.member(x, 0), "i32 has no member 0"),
    (|f, x| _ = f.compose(Type::I32, &[x]), "no member 0"),
    (|f, x| _ = f.shuffle(x, x, &[0]), "takes two vectors"),
    (|f, _| _ = f.zero(ModuleBuilder::new().struct_type(&[Type::I8])), "a type of another builder"),
    (|f, _| _ = f.intrinsic("llvm.nothing", &[], Type::VOID), "'llvm.nothing' is not supported"),
    (|f, x| _ = f.intrinsic("llvm.ctpop", &[x, x], Type::I32), "signature"),
    (|f, _| f.fence(Ordering::Relaxed), "a fence cannot be"),
    (|f, _| _ = f.landing_pad(&[], true), "cannot be the entry block"),
    (|f, _| f.source_position("", 1, 1), "cannot be empty"),
    (
        |f, x| {
            let int = f.module().basic_source_type("int", 4, icefold::Encoding::Signed);
            f.name_memory(x, "early", int);
        },
        "'early' is named before any source position",
    ),
    (
        |f, x| {
            let other = f.module().function("other", &[Type::I32], Type::VOID);
            f.call(other, &[x]);
            f.module().set(other, Property::Convention("fastcc"));
        },
        "too late",
    ),
    (
        |f, _| {
            let other = f.module().function("other", &[], Type::VOID);
            f.call_with(other, &[], Call::new().must_tail());
            f.ret(None);
        },
        "must have the parameter types of its function",
    ),
    (|f, _| _ = f.stack_slot(4, 3), "power of two"),
    (|f, _| _ = f.stack_slot(u32::MAX, 4), "frame too large"),
    (|f, _| _ = [f.ret(None), f.ret(None)], "has ended"),
    (|f, _| _ = [*f.module() = ModuleBuilder::new(), f.ret(None)], "another builder"),
    (
        |f, x| {
            let wide = f.variable(Type::I64);
            f.set(wide, x);
        },
        "expected i64, found i32",
    ),
    (
        |f, x| {
            let next = f.block();
            f.switch(x, &[(1, next), (1 << 32 | 1, next)], next);
        },
        "duplicate case",
    ),
    (
        |f, x| {
            let (first, second) = (f.block(), f.block());
            f.jump(first);
            f.switch_to(second);
            let late = f.binary(BinaryOp::Add, x, x);
            f.ret(None);
            f.switch_to(first);
            f.binary(BinaryOp::Add, late, x);
            f.jump(second);
        },
        "does not dominate",
    ),
    (
        |f, x| {
            let other = f.module().function("other", &[Type::I32], Type::I32);
            f.module().define(other).ret(Some(x));
        },
        "in function 'other': a value of another builder",
    ),
    (
        |f, x| {
            let other = f.module().function("other", &[], Type::VOID);
            f.call(other, &[x]);
        },
        "1 arguments for 0 parameters",
    ),
    (
        |f, _| {
            let other = f.module().variadic_function("other", &[], Type::VOID);
            let nothing = f.call(other, &[]);
            f.call(other, &[nothing]);
        },
        "the result of a void call",
    ),
];

const IN_MODULES: &[(InModule, &str)] = &[
    (|m| _ = m.function("", &[], Type::VOID), "cannot be empty"),
    (|m| _ = m.function("llvm.trap", &[], Type::VOID), "reserves"),
    (|m| _ = m.function("f", &[Type::VOID], Type::VOID), "void parameter"),
    (|m| _ = [m.constant("a", b"", 1), m.constant("a", b"", 1)], "'a' is declared twice"),
    (|m| _ = m.integer_type(0), "the width of an integer"),
    (|m| _ = m.vector_type(Type::VOID, 4), "no size"),
    (|m| _ = m.array_type(Type::I64, u32::MAX), "too large"),
    (|m| describe(m, Property::LinkOnce), "is link-once, and so needs a body"),
    (|m| describe(m, Property::ThreadLocal), "is a function, not data"),
    (|m| describe(m, Property::Attribute("noinlin")), "the attribute 'noinlin' is not supported"),
    (|m| describe(m, Property::StringAttribute("frame-pointr", "all")), "frame-pointr"),
    (|m| describe(m, Property::Convention("ghccc")), "'ghccc' is not supported"),
    (|m| describe(m, Property::Parameter(1, Passing::Nest)), "has no parameter 1"),
    (|m| describe(m, Property::Parameter(0, Passing::ByValue(Type::I64))), "cannot be byval"),
    (|m| put_addresses(m, &[], &[5]), "no four bytes at offset 5"),
    (|m| put_addresses(m, &[], &[3, 0]), "overlap"),
    (|m| put_addresses(m, &[0, 1], &[0]), "other than zero"),
    (|m| _ = m.data("a", b"long", 2, 1), "too small"),
    (|m| _ = m.data("a", b"", 4, 0), "power of two"),
    (|m| _ = [m.data("a", b"", 3 << 30, 1), m.data("b", b"", 3 << 30, 1)], "32-bit address space"),
    (|m| m.make_internal(ModuleBuilder::new().constant("a", b"", 1)), "a global of another builder"),
    (
        |m| {
            let data = m.constant("a", b"", 1);
            m.define(data).finish();
        },
        "'a' is not a function",
    ),
    (
        |m| {
            let f = m.function("f", &[], Type::VOID);
            m.define(f).ret(None);
        },
        "'f' was never finished",
    ),
    (
        |m| {
            let f = m.function("f", &[], Type::VOID);
            m.make_internal(f);
        },
        "needs a body",
    ),
];

fn describe(m: &mut ModuleBuilder, property: Property) {
    let function = m.function("f", &[Type::I32], Type::VOID);
    m.set(function, property);
}

fn put_addresses(m: &mut ModuleBuilder, initial: &[u8], offsets: &[u32]) {
    let data = m.data("a", initial, 8, 4);
    offsets.iter().for_each(|&offset| m.put_address(data, offset, data, 0));
}

#[track_caller]
fn refused(builder: ModuleBuilder, cause: &str) {
    let error = builder.finish().expect_err(cause);
    assert!(error.message().contains(cause) && error.position().is_none(), "wanted '{cause}', got '{error}'");
}

pub fn each_misuse_is_named() {
    for (misuse, cause) in IN_FUNCTIONS {
        let mut builder = ModuleBuilder::new();
        let function = builder.function("f", &[Type::I32], Type::VOID);
        let mut f = builder.define(function);
        let parameter = f.parameter(0);
        misuse(&mut f, parameter);
        f.finish();
        refused(builder, cause);
    }
    for (misuse, cause) in IN_MODULES {
        let mut builder = ModuleBuilder::new();
        misuse(&mut builder);
        refused(builder, cause);
    }
}

/// Makes the calls that `steps` number, and says whether they made a module.
fn build(steps: &[[usize; 4]]) -> bool {
    const INTRINSICS: [&str; 5] = ["llvm.ctpop", "llvm.smax", "llvm.expect", "llvm.sqrt", "llvm.lifetime.start"];
    const ORDERINGS: [Ordering; 4] = [Ordering::Volatile, Ordering::Relaxed, Ordering::Acquire, Ordering::SeqCst];
    let mut builder = ModuleBuilder::new();
    let (vector, pair) = (builder.vector_type(Type::I32, 2), builder.struct_type(&[Type::PTR, Type::I32]));
    let types = [Type::I32, Type::I1, Type::I64, Type::F64, Type::PTR, vector, pair, Type::I8, Type::VOID];
    let (function, other) = (builder.function("f", &types[..7], Type::I32), builder.function("g", &[], Type::I32));
    builder.set(function, Property::Personality(other));
    let mut f = builder.define(function);
    let mut values: Vec<_> = (0..7).map(|index| f.parameter(index)).collect();
    values.extend([f.stack_slot(8, 8), f.address_of(other), f.int(Type::I32, 1)]);
    let (blocks, variable) = ([(); 3].map(|()| f.block()), f.variable(Type::I32));
    for &[step, a, b, c] in steps {
        let (x, y, ty) = (values[a % values.len()], values[b % values.len()], types[c % types.len()]);
        match step % 32 {
            0 => values.push(f.binary(BinaryOp::Sub, x, x)),
            1 => values.push(f.compare(Comparison::Ult, x, y)),
            2 => values.push(f.convert([Conversion::Bitcast, Conversion::SExt][b % 2], x, ty)),
            3 => values.push(f.select(values[1], x, x)),
            4 => values.push(f.load(ty, values[4])),
            5 => values.push(f.call_indirect(values[4], &[x, y], ty)),
            6 => values.push(f.element(values[4], x, c as u32)),
            7 => values.push(f.int(ty, a as i64)),
            8 => values.push(f.get(variable)),
            9 => f.set(variable, x),
            10 => f.store(x, values[4]),
            11 => f.branch(values[1], blocks[b % 3], blocks[c % 3]),
            12 => f.switch(x, &[(a as i64, blocks[b % 3])], blocks[c % 3]),
            13 => values.push(f.compose(ty, &[x, y])),
            14 => values.push(f.member(x, b as u32 % 3)),
            15 => values.push(f.with_member(x, c as u32 % 3, y)),
            16 => values.push(f.shuffle(x, x, &[b as u32 % 5, c as u32 % 5])),
            17 => values.push(f.zero(ty)),
            18 => values.push(f.load_ordered(ty, values[4], ORDERINGS[b % 4])),
            19 => f.store_ordered(x, values[4], ORDERINGS[b % 4]),
            20 => values.push(f.atomic_update([AtomicOp::Add, AtomicOp::Swap][c % 2], values[4], x, ORDERINGS[b % 4])),
            21 => values.push(f.compare_exchange(values[4], x, x, ORDERINGS[b % 4])),
            22 => values.push(f.intrinsic(INTRINSICS[b % 5], &[x, x][..a % 3], ty)),
            23 => values.push(f.call_with(other, &[], Call::new().unwinding(blocks[b % 3], blocks[c % 3]))),
            24 => values.push(f.landing_pad(&[None], false)),
            25 => f.resume(x),
            26 => values.push(f.next_argument(x, ty)),
            27 => values.push(f.allocate(x, 8)),
            28 => {
                f.source_position(["a", "b"][a % 2], b as u32, c as u32);
                let int = f.module().basic_source_type("int", 4, icefold::Encoding::Signed);
                f.name_variable(variable, "variable", int);
                f.name_memory(x, "memory", int);
            }
            _ => f.jump(blocks[b % 3]),
        }
        if f.is_terminated() {
            f.switch_to(blocks[a % 3]);
        }
    }
    for block in [None].into_iter().chain(blocks.map(Some)) {
        block.inspect(|&block| f.switch_to(block));
        if !f.is_terminated() {
            let result = f.get(variable);
            f.ret(Some(result));
        }
    }
    f.finish();
    let compiles = |module: icefold::Module| {
        for level in [OptLevel::O0, OptLevel::O2] {
            let options = icefold::testing::verifying(Options::new().opt_level(level), &[]);
            module.compile(&options).unwrap();
            icefold::compile(module.to_string(), &options).unwrap();
        }
    };
    builder.finish().map(compiles).is_ok()
}

pub fn random_calls_never_panic() {
    let built = std::cell::Cell::new(0);
    let config = Config { cases: 6000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let check = |steps: Vec<[usize; 4]>| {
        built.set(built.get() + u32::from(build(&steps)));
        Ok(())
    };
    TestRunner::new(config).run(&prop::collection::vec(any::<[usize; 4]>(), 1..8), check).unwrap();
    assert!((300..5700).contains(&built.get()), "{} sequences were accepted", built.get());
}
