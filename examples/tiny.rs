//! A compiler for a small language, whose only type is the 64-bit integer.
//!
//!     cargo run --example tiny -- examples/primes.tiny primes && ./primes
//!
//! The program has lines and variables for a debugger: try `break is_prime` in `gdb primes`.
//! With no output file it prints the LLVM IR. There is no syntax tree: each rule of the grammar
//! calls the builder as it reads.
//!
//!     function   = "fn" name "(" names ")" block
//!     block      = "{" statement* "}"
//!     statement  = "if" expression block ["else" block] | "while" expression block
//!                | "return" expression ";" | [name "="] expression ";"
//!     expression = operand (operator operand)*
//!     operand    = number | name | name "(" expressions ")" | "(" expression ")"

use std::collections::HashMap;
use std::error::Error;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;

use icefold::{BinaryOp, Comparison, Conversion, FileType, FunctionBuilder, Global, Module, ModuleBuilder};
use icefold::{Encoding, Options, SourceType, Type, Value, Variable};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Tokens<'a> = &'a [&'a str];

/// `print` is written in the language itself, on top of `put`, which writes one byte.
const LIBRARY: &str = "
    fn digits(n) { if n > 9 { digits(n / 10); } put(48 + n % 10); }
    fn print(n) { if n < 0 { put(45); n = 0 - n; } digits(n); put(10); }";

#[derive(Clone, Copy)]
enum Operator {
    Compare(Comparison),
    Arithmetic(BinaryOp),
}

/// An operator, and how tightly it binds.
fn operator(token: &str) -> Option<(Operator, u8)> {
    Some(match token {
        "==" => (Operator::Compare(Comparison::Eq), 1),
        "!=" => (Operator::Compare(Comparison::Ne), 1),
        "<" => (Operator::Compare(Comparison::Slt), 1),
        "<=" => (Operator::Compare(Comparison::Sle), 1),
        ">" => (Operator::Compare(Comparison::Sgt), 1),
        "+" => (Operator::Arithmetic(BinaryOp::Add), 2),
        "-" => (Operator::Arithmetic(BinaryOp::Sub), 2),
        "*" => (Operator::Arithmetic(BinaryOp::Mul), 3),
        "/" => (Operator::Arithmetic(BinaryOp::SDiv), 3),
        "%" => (Operator::Arithmetic(BinaryOp::SRem), 3),
        _ => return None,
    })
}

fn tokenize(source: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    for line in source.lines() {
        let mut rest = line.split('#').next().unwrap_or_default().trim();
        while let Some(first) = rest.chars().next() {
            let len = match rest.find(|c| !is_word(c)).unwrap_or(rest.len()) {
                0 if rest.get(..2).and_then(operator).is_some() => 2,
                0 => first.len_utf8(),
                word => word,
            };
            tokens.push(&rest[..len]);
            rest = rest[len..].trim_start();
        }
    }
    tokens
}

/// What a debugger is told about.
#[derive(Clone, Copy)]
struct Source<'a> {
    path: &'a str,
    text: &'a str,
    int: SourceType,
}

struct Compiler<'a> {
    /// `None` in the library.
    source: Option<Source<'a>>,
    tokens: Tokens<'a>,
    f: FunctionBuilder<'a>,
    functions: &'a HashMap<&'a str, Global>,
    variables: HashMap<&'a str, Variable>,
}

impl<'a> Compiler<'a> {
    fn next(&mut self) -> Result<&'a str> {
        Ok(self.tokens.split_off_first().ok_or("the function ends too soon")?)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.tokens.first() == Some(&token) && self.next().is_ok()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        let found = self.next()?;
        if found == token { Ok(()) } else { Err(format!("expected '{token}', found '{found}'").into()) }
    }

    /// Gives the code that follows the line of a token, which is a slice of the source.
    fn locate(&mut self, token: Option<&&str>) {
        if let (Some(Source { path, text, .. }), Some(token)) = (self.source, token) {
            let before = &text[..token.as_ptr().addr() - text.as_ptr().addr()];
            self.f.source_position(path, 1 + before.matches('\n').count() as u32, 0);
        }
    }

    fn assign(&mut self, name: &'a str, value: Value, parameter: Option<u16>) {
        let variable = *self.variables.entry(name).or_insert_with(|| {
            let variable = self.f.variable(Type::I64);
            match (self.source, parameter) {
                (Some(source), Some(index)) => self.f.name_parameter(index, variable, name, source.int),
                (Some(source), None) => self.f.name_variable(variable, name, source.int),
                (None, _) => {}
            }
            variable
        });
        self.f.set(variable, value);
    }

    fn block(&mut self) -> Result<()> {
        self.expect("{")?;
        while !self.eat("}") {
            self.statement()?;
        }
        Ok(())
    }

    fn statement(&mut self) -> Result<()> {
        self.locate(self.tokens.first());
        let is_loop = self.eat("while");
        if is_loop || self.eat("if") {
            let [test, then, otherwise, after] = [(); 4].map(|()| self.f.block());
            self.f.jump(test);
            self.f.switch_to(test);
            let (value, zero) = (self.expression(0)?, self.f.int(Type::I64, 0));
            let holds = self.f.compare(Comparison::Ne, value, zero);
            self.f.branch(holds, then, otherwise);

            self.f.switch_to(then);
            self.block()?;
            self.f.jump(if is_loop { test } else { after });

            self.f.switch_to(otherwise);
            if !is_loop && self.eat("else") {
                self.block()?;
            }
            self.f.jump(after);
            self.f.switch_to(after);
            return Ok(());
        }
        if self.eat("return") {
            let value = self.expression(0)?;
            self.f.ret(Some(value));
            // What follows needs a block, though nothing leads to it.
            let dead = self.f.block();
            self.f.switch_to(dead);
        } else if let [name, "=", rest @ ..] = self.tokens {
            self.tokens = rest;
            let value = self.expression(0)?;
            self.assign(name, value, None);
        } else {
            self.expression(0)?;
        }
        self.expect(";")
    }

    /// Reads operators that bind more tightly than `floor`.
    fn expression(&mut self, floor: u8) -> Result<Value> {
        let mut left = self.operand()?;
        while let Some((operator, power)) = self.tokens.first().and_then(|token| operator(token))
            && power > floor
        {
            self.next()?;
            let right = self.expression(power)?;
            left = match operator {
                Operator::Arithmetic(op) => self.f.binary(op, left, right),
                Operator::Compare(comparison) => {
                    let holds = self.f.compare(comparison, left, right);
                    self.f.convert(Conversion::ZExt, holds, Type::I64)
                }
            };
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Value> {
        let token = self.next()?;
        if token == "(" {
            let value = self.expression(0)?;
            return self.expect(")").map(|()| value);
        }
        if let Ok(number) = token.parse() {
            return Ok(self.f.int(Type::I64, number));
        }
        if !self.eat("(") {
            let variable = self.variables.get(token).ok_or_else(|| format!("no variable is named '{token}'"))?;
            return Ok(self.f.get(*variable));
        }
        let function = self.functions.get(token).ok_or_else(|| format!("no function is named '{token}'"))?;
        let mut arguments = Vec::new();
        while !self.eat(")") {
            arguments.push(self.expression(0)?);
            self.eat(",");
        }
        Ok(self.f.call(*function, &arguments))
    }
}

/// Defines `name` as a call of `callee`, with 64-bit integers on one side and C's `int` on the other.
fn adapter(builder: &mut ModuleBuilder, name: &str, from: &[Type], callee: Global, result: Type) -> Global {
    let adapter = builder.function(name, from, result);
    let mut f = builder.define(adapter);
    let parameters: Vec<_> = (0..from.len()).map(|index| f.parameter(index)).collect();
    let arguments: Vec<_> = parameters.into_iter().map(|wide| f.convert(Conversion::Trunc, wide, Type::I32)).collect();
    let value = f.call(callee, &arguments);
    let value = f.convert(if result == Type::I64 { Conversion::SExt } else { Conversion::Trunc }, value, result);
    f.ret(Some(value));
    f.finish();
    adapter
}

pub fn compile(path: &str, text: &str) -> Result<Module> {
    let mut builder = ModuleBuilder::new();
    let int = builder.basic_source_type("int", 8, Encoding::Signed);
    let putchar = builder.function("putchar", &[Type::I32], Type::I32);
    let mut functions = HashMap::from([("put", adapter(&mut builder, "tiny.put", &[Type::I64], putchar, Type::I64))]);

    // All functions are declared first, so that they can call each other in any order.
    let tokens = [tokenize(LIBRARY), tokenize(text)].concat();
    let mut bodies = Vec::new();
    for function in tokens.split(|&token| token == "fn").skip(1) {
        let header_len = function.iter().position(|&token| token == "{").unwrap_or(0);
        let ([name, "(", names @ .., ")"], body) = function.split_at(header_len) else {
            return Err("expected 'fn name(parameters) {'".into());
        };
        let names: Vec<_> = names.iter().step_by(2).collect();
        let global = builder.function(&format!("tiny.{name}"), &vec![Type::I64; names.len()], Type::I64);
        functions.insert(name, global);
        bodies.push((global, name, names, body));
    }
    for (global, name, names, tokens) in bodies {
        let source = text.as_bytes().as_ptr_range().contains(&name.as_ptr()).then_some(Source { path, text, int });
        let mut c =
            Compiler { source, tokens, f: builder.define(global), functions: &functions, variables: HashMap::new() };
        c.locate(Some(name));
        if source.is_some() {
            c.f.name_function(name, Some(int));
        }
        for (name, index) in names.into_iter().zip(0u16..) {
            let value = c.f.parameter(index.into());
            c.assign(name, value, Some(index));
        }
        c.block()?;
        if let Some(token) = c.tokens.first() {
            return Err(format!("expected 'fn', found '{token}'").into());
        }
        let zero = c.f.int(Type::I64, 0);
        c.f.ret(Some(zero));
        c.f.finish();
    }
    adapter(&mut builder, "main", &[], *functions.get("main").ok_or("there is no main")?, Type::I32);
    Ok(builder.finish()?)
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let source = arguments.next().ok_or("usage: tiny SOURCE [EXECUTABLE]")?;
    let module = compile(&source, &std::fs::read_to_string(&source)?)?;
    let Some(path) = arguments.next() else { return Ok(write!(std::io::stdout(), "{module}")?) };
    let executable = module.compile(&Options::new().file_type(FileType::Executable))?;
    let mut file = std::fs::File::options().write(true).create(true).truncate(true).mode(0o755).open(path)?;
    Ok(file.write_all(&executable)?)
}
