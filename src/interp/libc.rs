//! Enough of the C library for tests and small programs.

use std::io::{ErrorKind, Write};

use super::evaluate::TypedDatum;
use super::machine::Machine;
use super::memory::MemoryOwner;
use super::value::Datum;
use super::{Stepped, Stop, float, integer, intrinsics, undefined, unsupported};
use crate::ir::{Align, BinaryOp, Intrinsic, Type};

const STDOUT: u32 = 1;
const STDERR: u32 = 2;
/// What a shell reports of a program that `SIGPIPE` ended.
const BROKEN_PIPE_STATUS: i32 = 128 + 13;

/// What the variable of a standard stream holds.
pub fn stream(name: &[u8]) -> Option<u32> {
    match name {
        b"stdout" => Some(STDOUT),
        b"stderr" => Some(STDERR),
        _ => None,
    }
}

impl Machine<'_> {
    /// `variadic` is where the arguments after the `...` lie.
    pub fn call_library(&mut self, name: &[u8], ty: Type, args: &[TypedDatum], variadic: u32) -> Stepped<Datum> {
        let name = &*String::from_utf8_lossy(name);
        if let Some(result) = self.call_maths(name, ty, args) {
            return result;
        }
        let arg = |index: usize| match args.get(index) {
            Some(arg) => arg.datum.used_as("an argument of the C library"),
            None => undefined(format_args!("`{name}` is called with too few arguments")),
        };
        let string = |this: &Self, index| this.memory.read_string(arg(index)?, u32::MAX);
        let found = |index: Option<usize>| arg(0).map(|base| index.map_or(0, |index| base + index as u32));

        let result = match name {
            "exit" => return Err(Stop::Exit(arg(0)? as i32)),
            "_exit" | "_Exit" => return Err(Stop::Halt(arg(0)? as i32)),
            "abort" | "__assert_fail" => return Err(Stop::Error("the program aborted".into())),
            "setjmp" | "_setjmp" | "__sigsetjmp" => self.set_jump(arg(0)?).map(|()| 0)?,
            "longjmp" | "_longjmp" | "siglongjmp" => self.long_jump(arg(0)?).and(arg(1))?.max(1),
            "abs" | "labs" => (arg(0)? as i32).unsigned_abs(),
            "div" | "ldiv" | "lldiv"
                if let [_, a, b] = *args
                    && a.ty.is_int()
                    && a.ty == b.ty =>
            {
                self.store_division(arg(0)?, a, b).and(arg(0))?
            }

            "malloc" => self.memory.allocate(MemoryOwner::Heap, arg(0)?, Align::of(16))?,
            "calloc" => self.memory.allocate(MemoryOwner::Heap, arg(0)?.saturating_mul(arg(1)?), Align::of(16))?,
            "realloc" => {
                let old = if arg(0)? == 0 { Vec::new() } else { self.memory.release(MemoryOwner::Heap, arg(0)?)? };
                let address = self.memory.allocate(MemoryOwner::Heap, arg(1)?, Align::of(16))?;
                self.memory.write(address, &old[..old.len().min(arg(1)? as usize)]).map(|()| address)?
            }
            "free" if arg(0)? == 0 => 0,
            "free" => self.memory.release(MemoryOwner::Heap, arg(0)?).map(|_| 0)?,

            "memcpy" | "memmove" => self.memory.copy(arg(0)?, arg(1)?, arg(2)?, name == "memmove").and(arg(0))?,
            "memset" => self.memory.fill(arg(0)?, Some(arg(1)? as u8), arg(2)?).and(arg(0))?,
            "memcmp" | "bcmp" => {
                self.memory.read_plain(arg(0)?, arg(2)?)?.cmp(&self.memory.read_plain(arg(1)?, arg(2)?)?) as u32
            }
            "memchr" => {
                let before = self.memory.read_until(arg(1)? as u8, arg(0)?, arg(2)?)?.len();
                found((before < arg(2)? as usize).then_some(before))?
            }
            "strlen" => string(self, 0)?.len() as u32,
            "strcmp" => string(self, 0)?.cmp(&string(self, 1)?) as u32,
            "strncmp" => {
                self.memory.read_string(arg(0)?, arg(2)?)?.cmp(&self.memory.read_string(arg(1)?, arg(2)?)?) as u32
            }
            "strchr" => found(memchr::memchr(arg(1)? as u8, &terminated(string(self, 0)?)))?,
            "strrchr" => found(memchr::memrchr(arg(1)? as u8, &terminated(string(self, 0)?)))?,
            "strcpy" | "strcat" => {
                let start = if name == "strcat" { string(self, 0)?.len() as u32 } else { 0 };
                self.memory.write_plain(arg(0)? + start, &terminated(string(self, 1)?)).and(arg(0))?
            }
            "strncpy" => {
                let text = self.memory.read_string(arg(1)?, arg(2)?)?;
                self.memory.fill(arg(0)?, Some(0), arg(2)?)?;
                self.memory.write_plain(arg(0)?, &text).and(arg(0))?
            }

            "putchar" => self.put(STDOUT, &[arg(0)? as u8]).and(arg(0))? & 0xff,
            "fputc" | "putc" => self.put(arg(1)?, &[arg(0)? as u8]).and(arg(0))? & 0xff,
            "puts" => self.put(STDOUT, &[&string(self, 0)?[..], b"\n"].concat())?,
            "fputs" => self.put(arg(1)?, &string(self, 0)?)?,
            "fwrite" if arg(1)? == 0 => 0,
            "fwrite" => {
                self.put(arg(3)?, &self.memory.read_plain(arg(0)?, arg(1)?.saturating_mul(arg(2)?))?).and(arg(2))?
            }
            "fflush" => self.output.flush().map_or(u32::MAX, |()| 0),
            "printf" => self.put(STDOUT, &self.format(arg(0)?, variadic)?)?,
            "vprintf" => self.put(STDOUT, &self.format(arg(0)?, arg(1)?)?)?,
            "fprintf" => self.put(arg(0)?, &self.format(arg(1)?, variadic)?)?,
            "vfprintf" => self.put(arg(0)?, &self.format(arg(1)?, arg(2)?)?)?,
            "sprintf" => self.put_in_buffer(arg(0)?, u32::MAX, self.format(arg(1)?, variadic)?)?,
            "vsprintf" => self.put_in_buffer(arg(0)?, u32::MAX, self.format(arg(1)?, arg(2)?)?)?,
            "snprintf" => self.put_in_buffer(arg(0)?, arg(1)?, self.format(arg(2)?, variadic)?)?,
            "vsnprintf" => self.put_in_buffer(arg(0)?, arg(1)?, self.format(arg(2)?, arg(3)?)?)?,
            _ => return unsupported(format_args!("`{name}`, which the module does not define")),
        };
        // `longjmp` has changed which call this is the result of.
        let frame = self.frame();
        match frame.function.ty(frame.current()) {
            Type::VOID => Ok(Datum::default()),
            ty if ty.is_word() => Ok(Datum::scalar(u64::from(result) & ty.mask())),
            _ => undefined(format_args!("`{name}` is called with the wrong result type")),
        }
    }

    /// Most of libm is an intrinsic of the same name, and `f` or `l` after it only names the type.
    fn call_maths(&self, name: &str, ty: Type, args: &[TypedDatum]) -> Option<Stepped<Datum>> {
        let float = args.first()?.ty;
        let stem = if float == Type::F64 { name } else { name.strip_suffix(['f', 'l'])? };
        let (stem, expected): (&str, &[Type]) = match stem {
            "fmin" => ("minnum", &[float; 2]),
            "fmax" => ("maxnum", &[float; 2]),
            "fmod" | "pow" | "atan2" | "copysign" => (stem, &[float; 2]),
            "fma" => (stem, &[float; 3]),
            "ldexp" | "scalbn" => ("ldexp", &[float, Type::I32]),
            "sqrt" | "fabs" | "floor" | "ceil" | "trunc" | "round" | "rint" | "nearbyint" | "sin" | "cos" | "tan"
            | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh" | "exp" | "exp2" | "log" | "log2" | "log10" => {
                (stem, &[float])
            }
            _ => return None,
        };
        if !float.is_float() || ty != float || !args.iter().map(|arg| &arg.ty).eq(expected) {
            return None;
        }
        Some(match Intrinsic::ALL.iter().find(|&&(_, known)| known == stem) {
            Some(&(which, _)) => intrinsics::pure(&self.module.types, which, ty, args),
            None => {
                let both = args[0].datum.lane(0).zip(args[1].datum.lane(0));
                Ok(Datum::from_iter([both.map(|(a, b)| float::binary(BinaryOp::FRem, ty, a, b))]))
            }
        })
    }

    fn store_division(&mut self, result: u32, a: TypedDatum, b: TypedDatum) -> Stepped<()> {
        for (op, offset) in [(BinaryOp::SDiv, 0), (BinaryOp::SRem, a.ty.store_size())] {
            let part = integer::divide(op, Default::default(), a.ty.bits(), a.datum.lane(0), b.datum.lane(0))?;
            self.store(result + offset, TypedDatum { datum: &Datum::from_iter([part]), ..a }, Align::default())?;
        }
        Ok(())
    }

    /// Gives the number of bytes written, or C's `EOF`.
    fn put(&mut self, stream: u32, bytes: &[u8]) -> Stepped<u32> {
        let written = match stream {
            STDOUT => self.output.write_all(bytes),
            STDERR => std::io::stderr().write_all(bytes),
            _ => return undefined("output to something that is not a stream"),
        };
        match written {
            Ok(()) => Ok(bytes.len() as u32),
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(Stop::Halt(BROKEN_PIPE_STATUS)),
            Err(_) => Ok(u32::MAX),
        }
    }

    fn put_in_buffer(&mut self, buffer: u32, capacity: u32, mut text: Vec<u8>) -> Stepped<u32> {
        let len = text.len() as u32;
        if let Some(room) = capacity.checked_sub(1) {
            text.truncate(room as usize);
            self.memory.write_plain(buffer, &terminated(text))?;
        }
        Ok(len)
    }
}

fn terminated(mut text: Vec<u8>) -> Vec<u8> {
    text.push(0);
    text
}
