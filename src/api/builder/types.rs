//! The types that a module makes for itself.

use super::{ModuleBuilder, Type};
use crate::ir::{self, Fault, Result, Shape};
use crate::verify;

impl ModuleBuilder {
    /// An integer of any width.
    pub fn integer_type(&mut self, bits: u32) -> Type {
        self.new_type(|_| verify::integer_type(bits.into(), 0))
    }

    /// A vector of integers, floats or pointers. Arithmetic, comparisons and conversions go lane by lane.
    pub fn vector_type(&mut self, lane: Type, lanes: u32) -> Type {
        self.new_type(|this| {
            let lane = this.sized_type(lane)?;
            if lane.is_vector() || lane.is_aggregate() {
                return Err(Fault::unlocated("a vector can hold only integers, floats or pointers"));
            }
            let vector = lane.with_lanes(verify::lane_count(lanes.into(), 0)?);
            verify::value_type(&this.module.ir.types, vector, 0).map(|()| vector)
        })
    }

    /// An array.
    pub fn array_type(&mut self, element: Type, length: u32) -> Type {
        self.new_type(|this| this.intern(Shape::Array { element: this.sized_type(element)?, len: length.into() }))
    }

    /// A struct, laid out as in C.
    pub fn struct_type(&mut self, fields: &[Type]) -> Type {
        self.new_type(|this| {
            let fields = fields.iter().map(|&field| this.sized_type(field)).collect::<Result<_>>()?;
            this.intern(Shape::Struct { fields, packed: false })
        })
    }

    /// The bytes from one element of an array of this type to the next, and the alignment of each.
    pub fn size_and_align(&mut self, ty: Type) -> (u32, u32) {
        let layout = self.attempt(None, |this| {
            let (ty, types) = (this.sized_type(ty)?, &this.module.ir.types);
            Ok((types.size(ty) as u32, types.align(ty)))
        });
        layout.unwrap_or((0, 1))
    }

    fn intern(&self, shape: Shape) -> Result<ir::Type> {
        let types = &self.module.ir.types;
        let ty = types.intern(shape);
        verify::nesting(types.aggregate(ty).map_or(0, |aggregate| aggregate.depth), 0)?;
        let too_large = |_| Fault::unlocated("this type is too large for a 32-bit address space");
        u32::try_from(types.size(ty)).map(|_| ty).map_err(too_large)
    }

    fn new_type(&mut self, make: impl FnOnce(&mut Self) -> Result<ir::Type>) -> Type {
        let ty = self.attempt(None, make).unwrap_or(ir::Type::VOID);
        Type(ty, ty.is_aggregate().then_some(self.owner))
    }

    pub(super) fn any_type(&self, Type(ty, owner): Type) -> Result<ir::Type> {
        self.owner.open(owner.unwrap_or(self.owner).wrap(Some(ty)), "type")
    }

    /// Any but void.
    pub(super) fn sized_type(&self, ty: Type) -> Result<ir::Type> {
        if ty == Type::VOID { self.value_type(ty) } else { self.any_type(ty) }
    }

    /// One that is small enough for a value.
    pub(super) fn value_type(&self, ty: Type) -> Result<ir::Type> {
        let ty = self.any_type(ty)?;
        verify::value_type(&self.module.ir.types, ty, 0).map(|()| ty)
    }

    pub(super) fn result_type(&self, ty: Type) -> Result<ir::Type> {
        if ty == Type::VOID { Ok(ty.0) } else { self.value_type(ty) }
    }
}
