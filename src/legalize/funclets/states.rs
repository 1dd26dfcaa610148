//! The states of a function, and the table that describes them to its personality.
//!
//! A state says what must happen if a call throws. Each has an action and an outer state, so that they form a tree,
//! which is numbered in preorder: all that a `try` covers is then one range of numbers.

use super::survey::{FuncletSurvey, PadIndex};
use crate::ir::{Fault, FuncletPad, Function, Op, Personality, Result, TableWord, Value};

/// Nothing is to be done.
pub const NO_STATE: i32 = -1;

/// The version of the C++ table, and its flag for a function that catches no hardware faults.
const CXX_MAGIC: i32 = 0x1993_0522;
const SYNCHRONOUS: i32 = 1;

struct FuncletState {
    outer: i32,
    /// A pad whose code runs as the state is left, or for `__except` the handler.
    action: Option<PadIndex>,
}

struct TryBlock {
    switch: PadIndex,
    /// The states that it covers, and the last of those in its handlers.
    first: i32,
    last: i32,
    last_in_handlers: i32,
}

#[derive(Default)]
pub struct States {
    states: Vec<FuncletState>,
    /// Inner ones first, which is the order in which they are tried.
    tries: Vec<TryBlock>,
    /// For a switch or a cleanup, the state of a call that unwinds to it. For a catch, that of its own plain calls.
    pub of_pad: Vec<Option<i32>>,
}

enum NumberingStep {
    Open(PadIndex, i32),
    Handlers(PadIndex, i32, i32),
    Close(TryBlock),
}

impl States {
    pub fn new(f: &Function, survey: &FuncletSurvey) -> Result<Self> {
        let (pads, is_cxx) = (&survey.pads, survey.personality == Personality::Cxx);
        // The pads that unwind to each pad, and the outermost ones in the handlers of each switch.
        let (mut covered, mut nested) = (vec![Vec::new(); pads.len()], vec![Vec::new(); pads.len()]);
        let mut steps = Vec::new();
        for (index, pad) in pads.iter().enumerate().rev().filter(|(_, pad)| pad.kind != FuncletPad::Catch) {
            match (pad.next.filter(|&next| pads[next].parent == pad.parent), pad.parent.map(|parent| &pads[parent])) {
                // An exception that reaches a cleanup's frame ends the program, so such a pad never runs.
                (_, Some(parent)) if parent.kind == FuncletPad::Cleanup => {
                    if !is_cxx || pad.kind == FuncletPad::Switch {
                        return Err(Fault::at(f[pad.token].pos, "this personality has no handlers within a cleanup"));
                    }
                }
                (Some(next), _) => covered[next].push(index),
                (None, Some(handler)) => nested[handler.parent.expect("a catch is within its switch")].push(index),
                (None, None) => steps.push(NumberingStep::Open(index, NO_STATE)),
            }
        }

        let mut this = Self { of_pad: vec![None; pads.len()], ..Self::default() };
        while let Some(step) = steps.pop() {
            match step {
                NumberingStep::Open(index, outer) => {
                    let (pad, mut state) = (&pads[index], outer);
                    if pad.kind == FuncletPad::Switch {
                        state = this.add(outer, pad.handlers.first().copied().filter(|_| !is_cxx));
                        steps.push(NumberingStep::Handlers(index, outer, state));
                    }
                    if pad.has_code {
                        state = this.add(state, Some(index));
                    }
                    this.of_pad[index] = Some(state);
                    steps.extend(covered[index].iter().map(|&inner| NumberingStep::Open(inner, state)));
                }
                NumberingStep::Handlers(switch, mut outer, first) => {
                    if is_cxx {
                        outer = this.add(outer, None);
                        steps.push(NumberingStep::Close(TryBlock {
                            switch,
                            first,
                            last: outer - 1,
                            last_in_handlers: outer,
                        }));
                    }
                    pads[switch].handlers.iter().for_each(|&handler| this.of_pad[handler] = Some(outer));
                    steps.extend(nested[switch].iter().map(|&inner| NumberingStep::Open(inner, outer)));
                }
                NumberingStep::Close(block) => {
                    this.tries.push(TryBlock { last_in_handlers: this.states.len() as i32 - 1, ..block });
                }
            }
        }
        Ok(this)
    }

    fn add(&mut self, outer: i32, action: Option<PadIndex>) -> i32 {
        self.states.push(FuncletState { outer, action });
        self.states.len() as i32 - 1
    }

    /// `entry` gives the code of a pad, and `objects` where each catch wants its object, from the local address.
    pub fn table(
        &self,
        f: &Function,
        survey: &FuncletSurvey,
        entry: impl Fn(PadIndex) -> TableWord,
        objects: &[i32],
    ) -> Result<Vec<TableWord>> {
        use TableWord::{Number, Word};
        let operands = |pad: PadIndex| f.args(survey.pads[pad].token);
        let fault = |pad: PadIndex, message: &str| Fault::at(f[survey.pads[pad].token].pos, message);
        let mut words = Vec::new();
        if survey.personality == Personality::Seh {
            for &FuncletState { outer, action } in &self.states {
                let pad = action.ok_or_else(|| fault(0, "a catchswitch needs a handler"))?;
                let is_alone = |switch: PadIndex| survey.pads[switch].handlers.len() == 1;
                let filter = match *operands(pad) {
                    _ if survey.pads[pad].kind != FuncletPad::Catch => Number(0),
                    [_, filter]
                        if survey.pads[pad].parent.is_some_and(is_alone)
                            && let Op::Symbol(id, 0) = f.op(filter) =>
                    {
                        TableWord::Global(id)
                    }
                    _ => return Err(fault(pad, "an __except needs a filter function, and a catchswitch of its own")),
                };
                words.extend([Number(outer), filter, entry(pad)]);
            }
            return Ok(words);
        }

        // A header, then the states, the try blocks, and the handlers of each.
        let (states, tries) = (self.states.len() as u32, self.tries.len() as u32);
        let (first_state, first_try) = (9, 9 + 2 * states);
        words.extend([Number(CXX_MAGIC), Number(states as i32), Word(first_state), Number(tries as i32)]);
        words.extend([if tries == 0 { Number(0) } else { Word(first_try) }, Number(0), Number(0), Number(0)]);
        words.push(Number(SYNCHRONOUS));
        for state in &self.states {
            words.extend([Number(state.outer), state.action.map_or(Number(0), &entry)]);
        }
        let mut first_handler = first_try + 5 * tries;
        for block in &self.tries {
            let count = survey.pads[block.switch].handlers.len() as u32;
            words.extend([block.first, block.last, block.last_in_handlers, count as i32].map(Number));
            words.push(Word(first_handler));
            first_handler += 4 * count;
        }
        for &handler in self.tries.iter().flat_map(|block| &survey.pads[block.switch].handlers) {
            let described = match *operands(handler) {
                [_, descriptor, flags, _] => constant(f, flags).zip(constant(f, descriptor)),
                _ => None,
            };
            let (flags, descriptor) = described
                .ok_or_else(|| fault(handler, "this catchpad needs a type descriptor, flags and an object"))?;
            words.extend([flags, descriptor, Number(objects[handler]), entry(handler)]);
        }
        Ok(words)
    }
}

fn constant(f: &Function, value: Value) -> Option<TableWord> {
    match f.op(value) {
        Op::Symbol(id, 0) => Some(TableWord::Global(id)),
        _ => f.bits_of(value).map(|bits| TableWord::Number(bits as i32)),
    }
}
