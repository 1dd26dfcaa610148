//! Which segment an address points into. Only the type of a pointer says so, and a record does not repeat the
//! types of its operands. So in a module that has such pointers, the type of each value is followed here.

use super::Decoder;
use super::codes::function::*;
use super::constants::id;
use super::fields::Fields;
use crate::construct::{IN_SEGMENT, segment_of};
use crate::ir::{Fault, ParamFlags, Result, Segment};

/// What is known of the pointers in a value.
#[derive(Clone, Copy, Default)]
pub enum Pointers {
    #[default]
    Plain,
    Into(Segment),
    /// They are as this entry of the table of types says.
    OfType(u64),
}

#[derive(Default)]
pub struct SegmentTracker {
    /// Of the arguments and the results so far, by their numbers less the first local one.
    values: Vec<Pointers>,
    /// Of the address that the current instruction accesses.
    pub accessed: Option<Segment>,
}

impl Decoder<'_, '_> {
    /// Looks at an instruction before it is decoded.
    #[cold]
    pub(super) fn follow_segments(&mut self, code: u64, mut fields: Fields) -> Result<()> {
        let (types, fields) = (&self.index.types, &mut fields);
        if self.instructions.is_empty() {
            let body = self.index.body_at(fields.pos);
            let parameters = body.map_or(&[][..], |body| types.parts(body.ty)).iter().skip(1);
            self.segments.values.clear();
            self.segments.values.extend(parameters.map(|&ty| Pointers::OfType(ty)));
        }
        if matches!(code, LOAD | ATOMIC_LOAD | STORE | ATOMIC_STORE | ATOMIC_RMW | CMPXCHG) {
            self.segments.accessed = self.segment(self.next_pointers(fields)?);
        }
        let result = match code {
            LOAD | ATOMIC_LOAD | PHI | LANDING_PAD => Pointers::OfType(fields.next()?),
            CAST => self.next_pointers(fields).and_then(|_| fields.next()).map(Pointers::OfType)?,
            VA_ARG => match fields.take::<3>()? {
                [list_type, ..] if types.segment(list_type).is_some() => return Err(Fault::at(fields.pos, IN_SEGMENT)),
                [_, _, ty] => Pointers::OfType(ty),
            },
            ALLOCA => in_space(fields.take::<4>().map(|_| fields.optional())?, fields)?,
            GEP => fields.take::<2>().and_then(|_| self.next_pointers(fields))?,
            // The pair that `cmpxchg` gives counts as its first member.
            ATOMIC_RMW | CMPXCHG | SELECT | FREEZE | INSERT_VALUE | INSERT_ELEMENT | SHUFFLE => {
                self.next_pointers(fields)?
            }
            EXTRACT_ELEMENT => self.next_pointers(fields).map(|vector| self.member(vector, 0))?,
            EXTRACT_VALUE => {
                let whole = self.next_pointers(fields)?;
                fields.rest.iter().fold(whole, |outer, &index| self.member(outer, index))
            }
            CALL | INVOKE | CALLBR => self.call_pointers(code, fields)?,
            _ => Pointers::Plain,
        };
        // An instruction with no result leaves its place to the next.
        self.segments.values.resize((self.next_value - self.first_local) as usize, Pointers::Plain);
        self.segments.values.push(result);
        Ok(())
    }

    /// Gives those of the result. Only loads, stores and atomic updates can reach memory in a segment.
    fn call_pointers(&self, code: u64, fields: &mut Fields) -> Result<Pointers> {
        let [list, marks] = fields.take()?;
        let list = self.index.attributes.list(list, fields.pos)?;
        let passed = match code {
            INVOKE => 2,
            CALLBR => fields.take::<2>()?[1],
            _ => (marks & super::call::HAS_FAST_MATH != 0).into(),
        };
        fields.slice(passed)?;
        let mut parts = self.index.types.parts(fields.next()?).iter().map(|&ty| Pointers::OfType(ty));
        let result = parts.next().unwrap_or_default();
        self.next_pointers(fields)?;
        for group in list.parameters() {
            let argument = match parts.next() {
                _ if fields.rest.is_empty() => break,
                Some(parameter) => fields.next().map(|_| parameter)?,
                None => self.next_pointers(fields)?,
            };
            if self.segment(argument).is_some()
                && (group.element.is_some() || group.attrs.flags.contains(ParamFlags::BYVAL))
            {
                return Err(Fault::at(fields.pos, IN_SEGMENT));
            }
        }
        Ok(result)
    }

    /// Reads an operand, with its type if it is defined later.
    fn next_pointers(&self, fields: &mut Fields) -> Result<Pointers> {
        let value = self.relative(fields.next()?);
        Ok(match self.table_of(value).get(value) {
            _ if value >= self.next_value => Pointers::OfType(fields.next()?),
            Some(constant) => match self.index.global_segments.get(&value) {
                Some(&segment) => Pointers::Into(segment),
                None => Pointers::OfType(constant.type_id.into()),
            },
            None => self.segments.values.get((value - self.first_local) as usize).copied().unwrap_or_default(),
        })
    }

    /// A field, an element or a lane. What has no parts stands for its own member.
    fn member(&self, whole: Pointers, index: u64) -> Pointers {
        let Pointers::OfType(ty) = whole else { return whole };
        let parts = self.index.types.parts(ty);
        parts.get(id(index) as usize).or(parts.first()).map_or(whole, |&part| Pointers::OfType(part))
    }

    fn segment(&self, pointers: Pointers) -> Option<Segment> {
        match pointers {
            Pointers::Plain => None,
            Pointers::Into(segment) => Some(segment),
            Pointers::OfType(ty) => self.index.types.segment(ty),
        }
    }
}

fn in_space(space: u64, fields: &Fields) -> Result<Pointers> {
    Ok(segment_of(space, fields.pos)?.map_or(Pointers::Plain, Pointers::Into))
}
