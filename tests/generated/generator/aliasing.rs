//! Statements that tempt an optimiser: local buffers that are copied, lent to calls, and reached by other names.

use super::Generator;
use super::memory::{Address, Storage};
use super::types::{I1, I8, I32, I64, Type, Value};

/// Each takes two pointers to eight bytes, which may overlap. `@kept` outlives a call, but is read only in one.
pub const ROUTINES: &str = "
@kept = weak global ptr null
define internal i32 @write_then_read(ptr %a, ptr %b) {
  %old = load i32, ptr %b, align 1
  %new = xor i32 %old, 1431655765
  store i32 %new, ptr %a, align 1
  %again = load i32, ptr %b, align 1
  ret i32 %again
}
define internal i32 @only_read(ptr %a, ptr %b) noinline {
  %x = load i32, ptr %a, align 1
  %second = getelementptr i8, ptr %b, i32 4
  %y = load i32, ptr %second, align 1
  %sum = add i32 %x, %y
  ret i32 %sum
}
define internal i32 @write_first(ptr %a, ptr %b) noinline {
  %x = load i16, ptr %b, align 1
  %inside = getelementptr i8, ptr %a, i32 3
  store i16 %x, ptr %inside, align 1
  ret i32 7
}
define internal i32 @bump_kept() noinline {
  %p = load ptr, ptr @kept
  %old = load i32, ptr %p, align 1
  %new = add i32 %old, 3
  store i32 %new, ptr %p, align 1
  ret i32 %old
}
define internal i32 @through_a_global(ptr %a, ptr %b) {
  store ptr %a, ptr @kept
  %before = load i32, ptr %b, align 1
  %old = call i32 @bump_kept()
  %after = load i32, ptr %b, align 1
  %change = sub i32 %after, %before
  %both = xor i32 %change, %old
  ret i32 %both
}
define internal i32 @on_a_copy(ptr byval([2 x i32]) align 1 %a, ptr %b) {
  store i8 9, ptr %a
  %x = load i32, ptr %a, align 1
  %y = load i32, ptr %b, align 1
  %difference = sub i32 %x, %y
  ret i32 %difference
}
";

impl Generator {
    pub fn lend_memory(&mut self) {
        let name = self.choices.pick(&["write_then_read", "only_read", "write_first", "through_a_global", "on_a_copy"]);
        let passing = if name == "on_a_copy" { "byval([2 x i32]) align 1 " } else { "" };
        let [a, b] = [(); 2].map(|()| self.address(8).pointer);
        let result = self.emit(&I32, format_args!("call i32 @{name}(ptr {passing}{}, {b})", a.name));
        self.define(result);
    }

    /// A new buffer that holds a copy of other bytes, as a struct does that is passed on.
    pub fn copy_to_buffer(&mut self) {
        let size = self.choices.pick(&[8, 12, 16, 4, 6, 24, 40]);
        let pointer = self.alloca(format_args!("[{size} x i8], align 4"));
        let source = self.address(size).pointer;
        self.copy("memcpy", &pointer, source, size);
        if self.choices.one_in(3) {
            let part = self.choices.between(1, size as i32) as u32;
            let target = self.address(part).pointer;
            self.copy("memmove", &target, pointer.clone(), part);
        }
        self.body.storage.push(Storage::Buffer { address: Address { pointer, align: 4 }, size, is_scoped: false });
    }

    fn copy(&mut self, name: &str, to: &Value, from: Value, size: u32) {
        self.intrinsic(name, &[&Type::Ptr, &Type::Ptr, &I32], None, &[to.clone(), from, I32.int(size), I1.int(0)]);
    }

    /// A number from single bytes, in either order. One may be out of place, and a call may write between them.
    pub fn assemble_bytes(&mut self) {
        let (count, ty) = self.choices.pick(&[(2, I32), (4, I32), (3, I32), (4, I64), (8, I64)]);
        let (start, is_reversed) = (self.address(count).pointer, self.choices.one_in(2));
        let mut number = ty.int(0);
        for place in 0..count {
            let usual = if is_reversed { count - 1 - place } else { place };
            let offset = if self.choices.one_in(12) { 0 } else { usual };
            let address = self.emit(&Type::Ptr, format_args!("getelementptr i8, {start}, i32 {offset}"));
            let byte = self.emit(&I8, format_args!("load i8, {address}"));
            let wide = self.cast("zext", &byte, &ty);
            let (shifted, op) =
                (self.binary("shl", &wide, &ty.int(8 * place)), self.choices.pick(&["or", "add", "xor"]));
            number = self.binary(op, &number, &shifted);
            if self.choices.one_in(12) {
                self.lend_memory();
            }
        }
        self.define(number);
    }

    /// A second name for some bytes: chosen from two addresses, or fetched from a variable.
    pub fn rename_buffer(&mut self) {
        let size = self.choices.pick(&[4, 8, 16]);
        let first = self.address(size).pointer;
        let pointer = if self.choices.one_in(2) {
            let (second, condition) = (self.address(size).pointer, self.operand(&I1));
            self.choose(&condition, &first, &second)
        } else {
            let holder = self.alloca("ptr");
            self.line(format_args!("store {first}, {holder}"));
            self.emit(&Type::Ptr, format_args!("load ptr, {holder}"))
        };
        self.body.storage.push(Storage::Buffer { address: Address { pointer, align: 1 }, size, is_scoped: false });
    }
}
