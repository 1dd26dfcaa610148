//! What a front end for a language with classes, exceptions, threads and vectors would build. C++ calls it.

use std::path::Path;
use std::process::Command;

use icefold::{AtomicOp, BinaryOp, Call, Comparison, Conversion, FunctionBuilder, Global, Module, ModuleBuilder};
use icefold::{OptLevel, Options, Ordering, Passing, Property, Type, Value};

const EXPECTED: &str = "\
area 10, corners 4
guarded 3 -42 negative, cleanups 3
own 10000 40000, total 100000
span 2 1 x, sum 4, dot 70
triangle 1647668640, high -65536, squares 285
started 7, plugin 0, widened -3
";

/// Defines a function whose body gives the result, unless it has ended its last block itself.
fn define(m: &mut ModuleBuilder, function: Global, body: impl FnOnce(&mut FunctionBuilder) -> Option<Value>) {
    let mut f = m.define(function);
    let result = body(&mut f);
    if !f.is_terminated() {
        f.ret(result);
    }
    f.finish();
}

fn add_int(f: &mut FunctionBuilder, ty: Type, value: Value, number: i64) -> Value {
    let number = f.int(ty, number);
    f.binary(BinaryOp::Add, value, number)
}

fn increment(f: &mut FunctionBuilder, global: Global) {
    let address = f.address_of(global);
    let old = f.load(Type::I32, address);
    let new = add_int(f, Type::I32, old, 1);
    f.store(new, address);
}

/// `for index in 0..count`
fn repeat(f: &mut FunctionBuilder, count: Value, body: impl FnOnce(&mut FunctionBuilder, Value)) {
    let (counter, [test, again, done]) = (f.variable(Type::I32), [(); 3].map(|()| f.block()));
    f.jump(test);
    f.switch_to(test);
    let index = f.get(counter);
    let more = f.compare(Comparison::Slt, index, count);
    f.branch(more, again, done);
    f.switch_to(again);
    body(f, index);
    let next = add_int(f, Type::I32, index, 1);
    f.set(counter, next);
    f.jump(test);
    f.switch_to(done);
}

fn virtual_methods(m: &mut ModuleBuilder) {
    let rectangle = m.struct_type(&[Type::PTR, Type::F64, Type::F64]);
    assert_eq!(m.size_and_align(rectangle), (20, 4));
    let (area, corners) = (m.function("area", &[Type::PTR], Type::F64), m.function("corners", &[Type::PTR], Type::I32));
    m.make_internal(area);
    m.set(corners, Property::LinkOnce);
    m.set(corners, Property::Hidden);
    define(m, area, |f| {
        f.source_position("shapes.lang", 12, 1);
        let this = f.parameter(0);
        let [width, height] = [1, 2].map(|field| {
            let address = f.member_address(rectangle, this, field);
            f.load(Type::F64, address)
        });
        f.source_position("prelude.lang", 77, 9);
        Some(f.binary(BinaryOp::FMul, width, height))
    });
    define(m, corners, |f| Some(f.int(Type::I32, 4)));
    let table = m.constant("rectangle_table", &[0; 8], 4);
    m.put_address(table, 4, corners, 0);
    m.put_address(table, 0, area, 0);
}

/// `try { check(n); return n } catch (int caught) { return -caught } finally { cleanups += 1 }`
fn exceptions(m: &mut ModuleBuilder) {
    let (check, guarded) =
        (m.function("check", &[Type::I32], Type::VOID), m.function("guarded", &[Type::I32], Type::I32));
    let begin = m.function("__cxa_begin_catch", &[Type::PTR], Type::PTR);
    let end = m.function("__cxa_end_catch", &[], Type::VOID);
    let (int_info, cleanups) = (m.external_data("_ZTIi"), m.external_data("cleanups"));
    let personality = m.variadic_function("__gxx_personality_v0", &[], Type::I32);
    m.set(guarded, Property::Personality(personality));
    m.set(guarded, Property::StringAttribute("frame-pointer", "all"));
    define(m, guarded, |f| {
        let (n, [fine, pad, catch, onward]) = (f.parameter(0), [(); 4].map(|()| f.block()));
        let address = f.address_of(check);
        f.call_with(check, &[n], Call::new().through(address).unwinding(fine, pad));

        f.switch_to(pad);
        let exception = f.landing_pad(&[Some(int_info)], true);
        increment(f, cleanups);
        let (selector, info) = (f.member(exception, 1), f.address_of(int_info));
        let wanted = f.intrinsic("llvm.eh.typeid.for", &[info], Type::I32);
        let matches = f.compare(Comparison::Eq, selector, wanted);
        f.branch(matches, catch, onward);
        f.switch_to(onward);
        f.resume(exception);

        f.switch_to(catch);
        let header = f.member(exception, 0);
        let object = f.call(begin, &[header]);
        let (zero, caught) = (f.zero(Type::I32), f.load(Type::I32, object));
        f.call(end, &[]);
        let negated = f.binary(BinaryOp::Sub, zero, caught);
        f.ret(Some(negated));

        f.switch_to(fine);
        increment(f, cleanups);
        Some(n)
    });
}

fn threads(m: &mut ModuleBuilder) {
    let (own, total, lock) = (m.data("own", &[], 4, 4), m.data("total", &[], 8, 8), m.data("lock", &[], 4, 4));
    m.set(own, Property::ThreadLocal);
    let work = m.function("work", &[Type::I32], Type::I32);
    define(m, work, |f| {
        let (count, total, lock) = (f.parameter(0), f.address_of(total), f.address_of(lock));
        repeat(f, count, |f, _| {
            increment(f, own);
            let (free, taken, [spin, inside]) = (f.zero(Type::I32), f.int(Type::I32, 1), [f.block(), f.block()]);
            f.jump(spin);
            f.switch_to(spin);
            let outcome = f.compare_exchange(lock, free, taken, Ordering::Acquire);
            let succeeded = f.member(outcome, 1);
            f.branch(succeeded, inside, spin);
            f.switch_to(inside);
            let old = f.load_ordered(Type::I64, total, Ordering::Relaxed);
            let new = add_int(f, Type::I64, old, 1);
            f.store_ordered(new, total, Ordering::Volatile);
            f.fence(Ordering::Release);
            f.atomic_update(AtomicOp::Sub, lock, taken, Ordering::SeqCst);
        });
        let own = f.address_of(own);
        Some(f.load(Type::I32, own))
    });
}

fn structs_and_vectors(m: &mut ModuleBuilder) {
    let span = m.struct_type(&[Type::I32, Type::I32, Type::I8]);
    let mirrored = m.function("mirrored", &[Type::PTR, Type::PTR], Type::VOID);
    m.set(mirrored, Property::Parameter(0, Passing::ResultPointer));
    m.set(mirrored, Property::Parameter(1, Passing::ByValue(span)));
    define(m, mirrored, |f| {
        let (result, given, copy) = (f.parameter(0), f.parameter(1), f.variable(span));
        let given = f.load(span, given);
        let members = [1, 0, 2].map(|index| f.member(given, index));
        let partial = f.get(copy);
        let partial = f.with_member(partial, 2, members[2]);
        let members = [members[0], members[1], f.member(partial, 2)];
        let whole = f.compose(span, &members);
        f.store(whole, result);
        None
    });

    let floats = m.vector_type(Type::F32, 4);
    let dot = m.function("dot", &[floats, floats], Type::F32);
    define(m, dot, |f| {
        let (a, b, zeros) = (f.parameter(0), f.parameter(1), f.zero(floats));
        let (a, b) = (f.negate(a), f.negate(b));
        let products = f.binary(BinaryOp::FMul, a, b);
        let is_positive = f.compare(Comparison::Fgt, products, zeros);
        let products = f.select(is_positive, products, zeros);
        let (low, high) = (f.shuffle(products, zeros, &[0, 1]), f.shuffle(zeros, products, &[6, 7]));
        let pairs = f.binary(BinaryOp::FAdd, low, high);
        let (first, second) = (f.member(pairs, 0), f.member(pairs, 1));
        Some(f.binary(BinaryOp::FAdd, first, second))
    });
}

fn variadic_and_tail_calls(m: &mut ModuleBuilder) {
    let sum = m.variadic_function("sum", &[Type::I32], Type::F64);
    define(m, sum, |f| {
        let (count, list, total) = (f.parameter(0), f.stack_slot(4, 4), f.variable(Type::F64));
        f.intrinsic("llvm.va_start", &[list], Type::VOID);
        repeat(f, count, |f, _| {
            let (old, next) = (f.get(total), f.next_argument(list, Type::F64));
            let new = f.binary(BinaryOp::FAdd, old, next);
            f.set(total, new);
        });
        f.intrinsic("llvm.va_end", &[list], Type::VOID);
        Some(f.get(total))
    });

    // The arguments fit in registers, because llc 22 loses those that a `tailcc` call passes on the stack.
    let (step, triangle) =
        (m.function("step", &[Type::I32; 2], Type::I32), m.function("triangle", &[Type::I32], Type::I64));
    m.set(step, Property::Convention("tailcc"));
    m.set(step, Property::Attribute("nounwind"));
    define(m, step, |f| {
        let (n, total, zero, [more, done]) =
            (f.parameter(0), f.parameter(1), f.zero(Type::I32), [f.block(), f.block()]);
        let is_done = f.compare(Comparison::Eq, n, zero);
        f.branch(is_done, done, more);
        f.switch_to(done);
        f.ret(Some(total));
        f.switch_to(more);
        let arguments = [add_int(f, Type::I32, n, -1), f.binary(BinaryOp::Add, total, n)];
        Some(f.call_with(step, &arguments, Call::new().tail()))
    });
    define(m, triangle, |f| {
        let n = f.parameter(0);
        let arguments = [n, f.zero(Type::I32)];
        let total = f.call_with(step, &arguments, Call::new());
        Some(f.convert(Conversion::SExt, total, Type::I64))
    });
}

fn arithmetic(m: &mut ModuleBuilder) {
    let (wide, high_bits) = (m.integer_type(128), m.function("high_bits", &[Type::I64; 2], Type::I32));
    define(m, high_bits, |f| {
        let [a, b] = [0, 1].map(|index| {
            let given = f.parameter(index);
            f.convert(Conversion::SExt, given, wide)
        });
        let (product, all, by) = (f.binary(BinaryOp::Mul, a, b), f.int(wide, -1), f.int(wide, 64));
        let product = f.binary(BinaryOp::And, product, all);
        let high = f.binary(BinaryOp::AShr, product, by);
        Some(f.convert(Conversion::Trunc, high, Type::I32))
    });

    let (checked, squares) = (m.struct_type(&[Type::I32, Type::I1]), m.function("squares", &[Type::I32], Type::I32));
    define(m, squares, |f| {
        let (count, four, total) = (f.parameter(0), f.int(Type::I32, 4), f.variable(Type::I32));
        let size = f.binary(BinaryOp::Mul, count, four);
        let array = f.allocate(size, 4);
        repeat(f, count, |f, index| {
            let square = f.intrinsic("llvm.smul.with.overflow", &[index, index], checked);
            let (square, address) = (f.member(square, 0), f.element(array, index, 4));
            f.store(square, address);
        });
        repeat(f, count, |f, index| {
            let address = f.element(array, index, 4);
            let operands = [f.get(total), f.load(Type::I32, address)];
            let new = f.assembly("addl $2, $0", "=r,0,r,~{flags}", &operands, Type::I32);
            f.set(total, new);
        });
        Some(f.get(total))
    });

    let widen = m.function("widen", &[Type::I8], Type::I8);
    m.set(widen, Property::Result(Passing::SignExtend));
    define(m, widen, |f| Some(f.parameter(0)));
}

fn linking(m: &mut ModuleBuilder) {
    let (started, start) = (m.data("started", &[], 4, 4), m.function("start", &[], Type::VOID));
    m.set(started, Property::Section("settings"));
    m.set(start, Property::Constructor(1000));
    m.make_internal(start);
    define(m, start, |f| {
        let (seven, address) = (f.int(Type::I32, 7), f.address_of(started));
        f.store(seven, address);
        None
    });
    let (plugin, has_plugin) = (m.function("plugin", &[], Type::VOID), m.function("has_plugin", &[], Type::I32));
    m.set(plugin, Property::Weak);
    define(m, has_plugin, |f| {
        let (address, null) = (f.address_of(plugin), f.zero(Type::PTR));
        let is_there = f.compare(Comparison::Ne, address, null);
        Some(f.convert(Conversion::ZExt, is_there, Type::I32))
    });
}

fn module() -> Module {
    let mut m = ModuleBuilder::new();
    for part in
        [virtual_methods, exceptions, threads, structs_and_vectors, variadic_and_tail_calls, arithmetic, linking]
    {
        part(&mut m);
    }
    m.finish().unwrap()
}

fn output_of(command: &mut Command) -> String {
    let output = command.current_dir(env!("CARGO_TARGET_TMPDIR")).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn save(name: &str, bytes: impl AsRef<[u8]>) {
    std::fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name), bytes).unwrap();
}

fn link_and_run(name: &str) {
    let runtime = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/builder/runtime.cpp");
    output_of(Command::new("g++").args(["-m32", "-msse2", "-pthread", runtime, &format!("{name}.o"), "-o", name]));
    assert_eq!(output_of(&mut Command::new(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name))), EXPECTED);
}

pub fn a_language_with_classes_runs() {
    for level in [OptLevel::O0, OptLevel::O2] {
        let options = icefold::testing::verifying(Options::new().opt_level(level), &[]);
        save("classes.o", module().compile(&options).unwrap());
        link_and_run("classes");
        icefold::compile(module().to_string(), &options).unwrap();
    }
    let lines = output_of(Command::new("readelf").args(["--debug-dump=decodedline", "classes.o"]));
    let has_row = |file, line| lines.lines().any(|row| row.split_whitespace().take(2).eq([file, line]));
    assert!(has_row("shapes.lang", "12") && has_row("prelude.lang", "77"), "{lines}");
}

pub fn llc_agrees_on_the_language_with_classes() {
    save("printed.ll", module().to_string());
    output_of(Command::new("llc-22").args(["-mattr=+sse2", "-relocation-model=pic", "-filetype=obj", "printed.ll"]));
    link_and_run("printed");
}
