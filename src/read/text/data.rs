//! Initialisers, laid out as they are read.

use smallvec::SmallVec;

use super::Parser;
use crate::ir::{Data, Result, Shape, Type};

impl Parser<'_, '_> {
    pub(super) fn initializer(&mut self, ty: Type) -> Result<Data> {
        let mut data = self.b.begin_data(ty);
        let mut open = SmallVec::<[_; 4]>::new();
        let mut next = Some((ty, 0));
        loop {
            match next {
                Some((ty, offset))
                    if ty.is_aggregate()
                        && let Some(members) = self.open_members(ty)? =>
                {
                    let integers = match self.types.aggregate(ty).map(|aggregate| &aggregate.shape) {
                        Some(&Shape::Array { element, .. }) if element.is_int() => Some(element),
                        _ => None,
                    };
                    open.push((members, offset, integers));
                }
                Some((ty, offset)) => self.write_constant(ty, offset, &mut data)?,
                None => _ = open.pop(),
            }
            let Some((members, base, integers)) = open.last_mut() else { return Ok(data) };
            while let Some((offset, bits, size)) = integers.and_then(|ty| self.fast_element(members, ty)) {
                data.write(*base + offset, &bits.to_le_bytes()[..size]);
            }
            next = self.next_member(members)?.map(|(ty, offset)| (ty, *base + offset as u32));
        }
    }

    fn write_constant(&mut self, ty: Type, offset: u32, data: &mut Data) -> Result<()> {
        if self.text.is_word("c") {
            data.write(offset, &self.string_bytes(ty)?);
            return Ok(());
        }
        self.b.forget_constants();
        let (pos, value) = (self.text.pos(), self.constant(ty)?);
        self.b.write_constant(value, offset, data, pos)
    }
}
