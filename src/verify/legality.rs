//! What legalisation has removed must not come back.

use crate::ir::{Fault, Function, Op, Result, Value};

bitflags::bitflags! {
    /// What a function may no longer hold.
    #[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
    pub struct Illegal: u8 {
        const AGGREGATES = 1 << 0;
        const SWITCHES = 1 << 1;
        /// Of more than 32 bits.
        const WIDE_INTEGERS = 1 << 2;
    }
}

impl Illegal {
    fn of(f: &Function, value: Value) -> Self {
        match f.ty(value) {
            _ if matches!(f.op(value), Op::Switch(_)) => Self::SWITCHES,
            ty if ty.is_aggregate() => Self::AGGREGATES,
            ty if ty.is_wide_int() => Self::WIDE_INTEGERS,
            _ => Self::empty(),
        }
    }
}

pub fn legality(f: &Function, illegal: Illegal) -> Result<()> {
    let values = f.order.iter().flat_map(|&block| f.params(block).iter().chain(f.body(block)));
    for &value in values {
        if let Some((name, _)) = (Illegal::of(f, value) & illegal).iter_names().next() {
            let what = name.to_lowercase().replace('_', " ");
            return Err(Fault::at(f[value].pos, format!("{value} is left, although {what} were removed")));
        }
    }
    Ok(())
}
