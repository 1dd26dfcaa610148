//! How types are aligned in memory: the part of LLVM's data layout that varies on 32-bit x86.

/// Alignments, in bytes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct DataLayout {
    /// Of `i64` and `double`.
    pub eight_bytes: u32,
    pub x86_fp80: u32,
    /// Of integers above 64 bits. Before LLVM 18 they had that of `i64`.
    pub i128: u32,
    /// What a variable of a struct type gets at least, if it states nothing.
    pub preferred_for_structs: u32,
}

impl DataLayout {
    pub const SYSTEM_V: Self = Self { eight_bytes: 4, x86_fp80: 4, i128: 16, preferred_for_structs: 8 };
    pub const MINGW: Self = Self { eight_bytes: 8, preferred_for_structs: 4, ..Self::SYSTEM_V };
    pub const MSVC: Self = Self { x86_fp80: 16, ..Self::MINGW };

    /// This layout as a module's `target datalayout` amends it, or the item of that string which contradicts it.
    pub fn amended(mut self, text: &[u8]) -> Result<Self, &[u8]> {
        if text.is_empty() {
            return Ok(self);
        }
        let usual_fp80 = self.x86_fp80;
        self.i128 = self.eight_bytes;
        for item in text.split(|&byte| byte == b'-') {
            let mut fields = item.split(|&byte| byte == b':');
            let name = fields.next().unwrap_or_default();
            let bits: Option<u32> = fields.next().and_then(|bits| str::from_utf8(bits).ok()?.parse().ok());
            match (name, bits) {
                (b"p" | b"p0", Some(32)) => {}
                (b"i64" | b"f64", _) if bits == Some(8 * self.eight_bytes) => {}
                // LLVM 14 gave 32 on every system.
                (b"f80", Some(bits)) if bits == 32 || bits == 8 * usual_fp80 => self.x86_fp80 = bits / 8,
                (b"i128", Some(128)) => self.i128 = 16,
                (b"E" | b"p" | b"p0" | b"i64" | b"f64" | b"f80", _) => return Err(item),
                _ => {}
            }
        }
        Ok(self)
    }

    /// The string that LLVM prints for it.
    pub fn text(&self) -> String {
        let i128 = if self.i128 == 16 { "i128:128-" } else { "" };
        let (pointers, fp80) = ("p:32:32-p270:32:32-p271:32:32-p272:64:64", 8 * self.x86_fp80);
        match self.eight_bytes {
            4 => format!("e-m:e-{pointers}-{i128}f64:32:64-f80:{fp80}-n8:16:32-S128"),
            _ => format!("e-m:x-{pointers}-i64:64-{i128}f80:{fp80}-n8:16:32-a:0:32-S32"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_layout_reads_its_own_text_and_no_other_system_s() {
        for layout in [DataLayout::SYSTEM_V, DataLayout::MINGW, DataLayout::MSVC] {
            assert_eq!(layout.amended(layout.text().as_bytes()), Ok(layout));
        }
        assert_eq!(DataLayout::SYSTEM_V.amended(DataLayout::MINGW.text().as_bytes()), Err(&b"i64:64"[..]));
        assert_eq!(DataLayout::MINGW.amended(DataLayout::SYSTEM_V.text().as_bytes()), Err(&b"f64:32:64"[..]));
    }
}
