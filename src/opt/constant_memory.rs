//! Reads constant globals at compile time.

use crate::ir::{Bits, Data, GlobalId, GlobalKind, Module, Op, Type};

/// The longest string that is read.
const STRING: u32 = 1 << 10;

/// The initialiser and size of a variable that always holds just that.
pub fn contents<'a>(module: &'a Module, id: GlobalId) -> Option<(&'a Data, u32)> {
    let GlobalKind::Variable { constant: true, size, init: Some(ref data) } = module[id].kind else { return None };
    (!module.is_interposable(id) && !module[id].externally_initialized).then_some((data, size))
}

/// Fills `bytes` from an offset on, unless an address lies among them.
fn copy(data: &Data, offset: u32, bytes: &mut [u8]) -> Option<()> {
    let end = offset + bytes.len() as u32;
    let first = data.references.partition_point(|it| it.offset + u32::from(it.size) <= offset);
    if data.references.get(first).is_some_and(|it| it.offset < end) {
        return None;
    }
    let mut stored = &data.bytes[..];
    for &(start, len) in data.runs.iter().take_while(|run| run.0 < end) {
        let run = stored.split_off(..len as usize)?;
        let (from, to) = (start.max(offset), (start + len).min(end));
        if from < to {
            bytes[(from - offset) as usize..(to - offset) as usize]
                .copy_from_slice(&run[(from - start) as usize..(to - start) as usize]);
        }
    }
    Some(())
}

/// The constant that a load of a scalar gives.
pub fn read(module: &Module, id: GlobalId, offset: i32, ty: Type) -> Option<Op> {
    /// Finding a run takes a walk, so a variable with more is left alone.
    const RUNS: usize = 256;
    let ((data, size), offset) = (contents(module, id)?, u32::try_from(offset).ok()?);
    if ty.is_aggregate()
        || ty.is_vector()
        || !matches!(ty.bits(), 8 | 16 | 32 | 64)
        || offset + ty.store_size() > size
        || data.runs.len() > RUNS
    {
        return None;
    }
    if let Ok(found) = data.references.binary_search_by_key(&offset, |reference| reference.offset) {
        let reference = data.references[found];
        let target = &module[reference.target];
        let is_plain = reference.size == 4
            && reference.minus.is_none()
            && target.tls.is_none()
            && !matches!(target.kind, GlobalKind::Label { .. });
        return (is_plain && matches!(ty, Type::PTR | Type::I32))
            .then_some(Op::Symbol(reference.target, reference.addend));
    }
    let mut bytes = [0; 8];
    copy(data, offset, &mut bytes[..ty.store_size() as usize])?;
    Some(Op::Const(Bits::new(u64::from_le_bytes(bytes))))
}

/// The bytes up to the next zero.
pub fn string(module: &Module, id: GlobalId, offset: i32) -> Option<Vec<u8>> {
    let ((data, size), offset) = (contents(module, id)?, u32::try_from(offset).ok()?);
    if data.runs.len() > 1 {
        return None;
    }
    let mut bytes = vec![0; size.checked_sub(offset)?.min(STRING) as usize];
    copy(data, offset, &mut bytes)?;
    bytes.truncate(memchr::memchr(0, &bytes)?);
    Some(bytes)
}
