//! Statements that read and write memory.
//!
//! `@memory` and local buffers are raw bytes, read and written as any plain type, at addresses that
//! often overlap. A variable keeps one type, which may be any, and can be promoted to a register.

use std::fmt::Write;

use super::types::{I1, I8, I32, I64, Type, Value};
use super::{Features, Generator, list};

/// Every `ptr` value lies in the `POINTER_RANGE` bytes from `ORIGIN`. The bytes around those leave room
/// for a loop's index times `LARGEST_STRIDE`, a small offset, and the widest access.
pub const MEMORY_WORDS: u32 = 256;
const ORIGIN: u32 = 256;
pub const POINTER_RANGE: u32 = 64;
pub const INDICES: std::ops::RangeInclusive<i32> = -16..=24;
const LARGEST_STRIDE: u32 = 16;
const WIDEST_ACCESS: u32 = 256;

#[derive(Clone)]
pub enum Storage {
    Variable {
        address: Value,
        ty: Type,
    },
    Buffer {
        address: Address,
        size: u32,
        /// It has a `lifetime.start`.
        is_scoped: bool,
    },
    /// A loop's counter, which is one of [`INDICES`].
    Index(Value),
}

#[derive(Clone)]
pub struct Address {
    pub pointer: Value,
    pub align: u32,
}

pub fn constant_pointer(offset: u32) -> Value {
    Type::Ptr.named(format_args!("getelementptr (i8, ptr @memory, i32 {})", ORIGIN + offset))
}

/// They are weak, so that each part of a program that is compiled in parts may define them.
pub fn globals() -> String {
    let edges = [0, u32::MAX, 1, 1 << 31, 0x7fc0_0000, 0x3ff0_0000, 0x4120_0000, 0x80ff_7f01];
    let word = |index: u32| {
        let noise = index.wrapping_mul(0x9e37_79b9).rotate_left(13).wrapping_mul(0x85eb_ca6b);
        I32.int(edges.get(noise as usize >> 28).copied().unwrap_or(noise))
    };
    let words = list((0..MEMORY_WORDS).map(word));
    format!("\n@hash = weak global i32 1\n@memory = weak hidden global [{MEMORY_WORDS} x i32] [{words}], align 16\n")
}

impl Generator {
    pub fn alloca(&mut self, what: impl std::fmt::Display) -> Value {
        let address = self.fresh(&Type::Ptr);
        _ = writeln!(self.body.allocas, "  {} = alloca {what}", address.name);
        address
    }

    fn stored_in_scope(&mut self, wanted: impl Fn(&Storage) -> bool) -> Option<Storage> {
        let found: Vec<_> = self.body.storage.iter().rev().filter(|storage| wanted(storage)).cloned().collect();
        (!found.is_empty()).then(|| self.choices.pick(&found))
    }

    fn offset_by(&mut self, base: Address, stride: u32, index: &Value) -> Address {
        let element =
            if matches!(stride, 1 | 2 | 4 | 8) { Type::Int(8 * stride) } else { Type::Array(stride, Box::new(I8)) };
        let inbounds = self.choices.maybe(2, "inbounds");
        let pointer =
            self.emit(&Type::Ptr, format_args!("getelementptr {inbounds}{element}, {}, {index}", base.pointer));
        Address { pointer, align: 1 << (base.align | stride).trailing_zeros() }
    }

    /// A constant offset of at most `room`; most are small and aligned, so that accesses collide.
    fn displaced(&mut self, base: Address, room: u32) -> Address {
        let offset = self.choices.below(4) * self.choices.pick(&[4, 4, 1, 16, 2]);
        let offset = offset.min(room);
        if offset == 0 {
            return base;
        }
        let pointer = self.emit(&Type::Ptr, format_args!("getelementptr i8, {}, i32 {offset}", base.pointer));
        Address { pointer, align: 1 << (base.align | offset).trailing_zeros() }
    }

    /// An index below `bound`, a power of two, that the compiler does not know.
    pub fn small_index(&mut self, bound: u32) -> Value {
        let any = self.scalar_integer();
        let any = if any.ty.bits() < 8 { self.cast("zext", &any, &I32) } else { any };
        self.binary("and", &any, &any.ty.int(bound - 1))
    }

    pub fn computed_pointer(&mut self) -> Value {
        let stride = self.choices.pick(&[1, 4, 2, 8]);
        let index = self.small_index(POINTER_RANGE / stride);
        if self.choices.one_in(4) {
            let base = self.cast("ptrtoint", &constant_pointer(0), &I32);
            let offset = self.resized("zext", &index, &I32);
            let sum = self.binary("add", &base, &offset);
            return self.cast("inttoptr", &sum, &Type::Ptr);
        }
        self.offset_by(Address { pointer: constant_pointer(0), align: 16 }, stride, &index).pointer
    }

    pub fn make_pointer(&mut self) {
        let pointer = self.computed_pointer();
        self.define(pointer);
    }

    /// The address of `size` raw bytes.
    pub fn address(&mut self, size: u32) -> Address {
        let fits = |storage: &Storage| matches!(storage, Storage::Buffer { size: room, .. } if *room >= size);
        if self.choices.one_in(3)
            && let Some(Storage::Buffer { address, size: room, .. }) = self.stored_in_scope(fits)
        {
            if room - size >= 12 && self.choices.one_in(2) {
                let index = self.small_index(4);
                return self.offset_by(address, 4, &index);
            }
            return self.displaced(address, room - size);
        }
        let pointer = self.choices.one_in(2).then(|| self.existing(|ty| *ty == Type::Ptr)).flatten();
        let mut address = match pointer {
            Some(pointer) => Address { pointer, align: 1 },
            None => Address { pointer: constant_pointer(0), align: 16 },
        };
        let index = match self.stored_in_scope(|storage| matches!(storage, Storage::Index(_))) {
            Some(Storage::Index(counter)) if !self.choices.one_in(4) => Some(self.index_from(counter)),
            _ => self.choices.one_in(4).then(|| self.small_index(8)),
        };
        if let Some(index) = index {
            let stride = self.choices.pick(&[4, 1, 2, 8, 12, 3, LARGEST_STRIDE]);
            address = self.offset_by(address, stride, &index);
        }
        self.displaced(address, POINTER_RANGE)
    }

    /// A loop's counter, as front ends dress it up. It may grow by a little, but not shrink.
    fn index_from(&mut self, counter: Value) -> Value {
        match self.choices.below(6) {
            3 => self.binary("add nsw", &counter, &counter.ty.int(1)),
            4 => self.binary("sub", &counter.ty.int(INDICES.start() + INDICES.end()), &counter),
            5 => self.resized("sext", &counter, &I32),
            _ => counter,
        }
    }

    /// The address of a plain type, with the alignment to state.
    fn place(&mut self, ty: &Type) -> String {
        let Address { pointer, align } = self.address(ty.total_bits() / 8);
        format!("{pointer}, align {align}")
    }

    pub fn loaded(&mut self, ty: &Type) -> Value {
        if ty.total_bits() / 8 > WIDEST_ACCESS {
            return self.constant(ty);
        }
        let (place, volatile) = (self.place(ty), self.choices.maybe(10, "volatile"));
        self.emit(ty, format_args!("load {volatile}{ty}, {place}"))
    }

    fn plain_value(&mut self) -> Value {
        self.subject(|ty| ty.is_plain() && ty.total_bits() / 8 <= WIDEST_ACCESS, |_| I8)
    }

    pub fn load(&mut self) {
        let ty = Some(self.new_type()).filter(Type::is_plain).unwrap_or(I32);
        let value = self.loaded(&ty);
        self.define(value);
    }

    pub fn store(&mut self) {
        let value = self.plain_value();
        let value = if self.choices.one_in(6) { self.constant(&value.ty) } else { value };
        let value = self.without_nan(&value);
        let (place, volatile) = (self.place(&value.ty), self.choices.maybe(10, "volatile"));
        self.line(format_args!("store {volatile}{value}, {place}"));
    }

    /// Load, operate and store, at times with another store between, or another use of what was loaded.
    pub fn update(&mut self) {
        let op = self.choices.pick(&["add", "sub", "and", "or", "xor", "mul"]);
        let b = self.subject(|ty| ty.has_ints() && ty.is_plain() && ty.total_bits() <= 128, |_| I32);
        let b = if self.choices.one_in(3) { self.constant(&b.ty) } else { b };
        let place = self.place(&b.ty);
        let old = self.emit(&b.ty, format_args!("load {}, {place}", b.ty));
        if self.choices.one_in(4) {
            self.store();
        }
        let new = if self.choices.one_in(4) { self.binary(op, &b, &old) } else { self.binary(op, &old, &b) };
        if self.choices.one_in(6) {
            self.store();
        }
        self.line(format_args!("store {new}, {place}"));
        match self.choices.below(6) {
            4 => self.define(old),
            5 => self.define(new),
            _ => {}
        }
    }

    /// Loads and stores around one address, so that a load may repeat one of them, or only overlap it.
    pub fn access_fields(&mut self) {
        let base = self.address(16).pointer;
        let has_lanes = self.has(Features::VECTORS) && self.choices.one_in(3);
        let vector = |lanes, lane| Type::Vector(lanes, Box::new(lane));
        for _ in 0..self.choices.between(2, 5) {
            let (ty, offset) = match has_lanes {
                true => self.choices.pick(&[(vector(4, I32), 0), (vector(2, I64), 0), (I32, 4), (I32, 12), (I64, 8)]),
                false => (self.choices.pick(&[I32, I32, I8, Type::Int(16)]), self.choices.pick(&[0, 4, 4, 3, 1])),
            };
            let field = self.emit(&Type::Ptr, format_args!("getelementptr i8, {base}, i32 {offset}"));
            match self.choices.below(6) {
                0..3 => {
                    let value = self.emit(&ty, format_args!("load {ty}, {field}, align 1"));
                    self.define(value);
                }
                3..5 => {
                    let value = self.operand(&ty);
                    self.line(format_args!("store {value}, {field}, align 1"));
                }
                _ => self.store(),
            }
        }
    }

    pub fn use_variable(&mut self) {
        let known = self.stored_in_scope(|storage| matches!(storage, Storage::Variable { .. }));
        match (self.choices.below(5), known) {
            (1 | 2, Some(Storage::Variable { address, ty })) => {
                let value = self.emit(&ty, format_args!("load {ty}, {address}"));
                self.define(value);
            }
            (3 | 4, Some(Storage::Variable { address, ty })) => {
                let value = self.operand(&ty);
                self.line(format_args!("store {value}, {address}"));
            }
            _ => {
                let value = self.any_value();
                let address = self.alloca(&value.ty);
                self.line(format_args!("store {value}, {address}"));
                self.body.storage.push(Storage::Variable { address, ty: value.ty });
            }
        }
    }

    pub fn declare_buffer(&mut self) {
        let (size, align) = (self.choices.pick(&[4, 8, 16, 32, 80]), self.choices.pick(&[4, 4, 1, 8, 16, 64]));
        let ty = if size <= 8 { Type::Int(8 * size) } else { Type::Array(size / 4, Box::new(I32)) };
        let is_dynamic = self.choices.one_in(5);
        let pointer = if is_dynamic {
            let extra = self.small_index(4);
            let count = self.binary("add", &extra, &extra.ty.int(1));
            self.emit(&Type::Ptr, format_args!("alloca {ty}, {count}, align {align}"))
        } else {
            self.alloca(format_args!("{ty}, align {align}"))
        };
        let is_scoped = !is_dynamic && !self.choices.one_in(3);
        if is_scoped {
            self.intrinsic("lifetime.start", &[&Type::Ptr], None, std::slice::from_ref(&pointer));
        }
        let source = self.address(size).pointer;
        let contents = self.emit(&ty, format_args!("load {ty}, {source}, align 1"));
        self.line(format_args!("store {contents}, {pointer}, align {align}"));
        if align > 8 {
            let address = self.cast("ptrtoint", &pointer, &I32);
            let misalignment = self.binary("and", &address, &I32.int(align - 1));
            self.define(misalignment);
        }
        self.body.storage.push(Storage::Buffer { address: Address { pointer, align }, size, is_scoped });
    }

    /// Ends the lifetime of a buffer that the current arm has declared, and often begins another.
    pub fn end_buffer(&mut self) {
        let first = self.body.regions.last().map_or(0, |region| region.marks.1);
        let is_scoped = |storage: &Storage| matches!(storage, Storage::Buffer { is_scoped: true, .. });
        if let Some(index) = self.body.storage[first..].iter().rposition(is_scoped) {
            self.observe_storage(first + index);
            let Storage::Buffer { address, .. } = self.body.storage.remove(first + index) else { unreachable!() };
            self.intrinsic("lifetime.end", &[&Type::Ptr], None, &[address.pointer]);
        }
        if !self.choices.one_in(3) {
            self.declare_buffer();
        }
    }

    /// Reads back the variables, and the start of the buffers, from `mark` on.
    pub fn observe_storage(&mut self, mark: usize) {
        for index in mark..self.body.storage.len() {
            let value = match self.body.storage[index].clone() {
                Storage::Variable { address, ty } => self.emit(&ty, format_args!("load {ty}, {address}")),
                Storage::Buffer { address, .. } => {
                    self.emit(&I32, format_args!("load i32, {}, align 1", address.pointer))
                }
                Storage::Index(_) => continue,
            };
            self.observe(&value);
        }
    }

    pub fn copy_or_fill(&mut self) {
        let name = self.choices.pick(&["memset", "memmove", "memcpy"]);
        let most = self.choices.pick(&[4, 8, 1, 2, 3, 7, 12, 15, 16, 24, 31, 33, 64, 100, 0]);
        let size = if most == 16 && self.choices.one_in(2) { self.small_index(16) } else { I32.int(most) };
        let size = self.resized("zext", &size, &I32);
        let to = self.address(most).pointer;
        let from = match name {
            "memset" if self.choices.one_in(2) => self.constant(&I8),
            "memset" => self.operand(&I8),
            "memmove" => self.address(most).pointer,
            // Nothing else reaches the last bytes of `@memory`, so the two cannot overlap.
            _ => constant_pointer(4 * MEMORY_WORDS - ORIGIN - most),
        };
        let overloads: &[&Type] = if name == "memset" { &[&Type::Ptr, &I32] } else { &[&Type::Ptr, &Type::Ptr, &I32] };
        self.intrinsic(name, overloads, None, &[to, from, size, I1.int(0)]);
    }

    pub fn atomic(&mut self) {
        let wide = self.weight(Features::I64, 2);
        let ty = Type::Int(self.choices.weighted(&[(2, 32), (1, 8), (1, 16), (wide, 64)]));
        let (size, b) = (ty.bits() / 8, self.operand(&ty));
        let pointer = if self.choices.one_in(2) {
            let index = self.small_index(4);
            self.offset_by(Address { pointer: constant_pointer(0), align: 16 }, size, &index).pointer
        } else {
            constant_pointer(size * self.choices.below(2))
        };
        let ordering = self.choices.pick(&["seq_cst", "monotonic"]);
        let load = format!("load atomic {ty}, {pointer} {ordering}, align {size}");
        let old = match self.choices.below(8) {
            0 => self.emit(&ty, load),
            1 => return self.line(format_args!("store atomic {b}, {pointer} {ordering}, align {size}")),
            2 => return self.line("fence seq_cst"),
            3 | 4 => {
                let expected = if self.choices.one_in(2) { self.operand(&ty) } else { self.emit(&ty, load) };
                let exchange = format!("cmpxchg {pointer}, {expected}, {b} {ordering} {ordering}, align {size}");
                let pair = self.emit(&Type::Struct(vec![ty, I1]), exchange);
                let succeeded = self.extract(&pair, 1);
                self.define(succeeded);
                self.extract(&pair, 0)
            }
            _ => {
                let op = self.choices.pick(&[
                    "add",
                    "xchg",
                    "sub",
                    "and",
                    "or",
                    "xor",
                    "nand",
                    "max",
                    "min",
                    "umax",
                    "umin",
                    "uinc_wrap",
                    "udec_wrap",
                ]);
                self.emit(&ty, format_args!("atomicrmw {op} {pointer}, {b} {ordering}, align {size}"))
            }
        };
        if !self.choices.one_in(3) {
            self.define(old);
        }
    }
}
