//! Location lists: where each variable is, at each instruction of the finished code.
//!
//! An instruction's point says which values the variables have, and [`availability`] says where values are. A
//! variable is described only while both are known.

mod availability;
mod formulas;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::availability::{Availability, TrackedValue, ValueLocations};
use self::formulas::Locator;
use super::expression::{DwarfExpression, LocatedPiece, compose};
use super::history::{STEPS, StateCursor};
use crate::ir::debug::{FormulaId, FragmentId, VariableId};
use crate::ir::{Context, Function, Lists, Table};
use crate::x86::MachFunction;
use crate::x86::debug::Emitted;
use crate::x86::listing::Listing;

/// Each expression holds from an item of the listing until the next one does. An empty one says "optimised out".
pub type Timeline = SmallVec<[(u32, DwarfExpression); 1]>;

struct Tracker<'a> {
    f: &'a Function,
    locator: Locator<'a>,
    fragments: Lists<'a, VariableId, FragmentId>,
    declared: Table<'a, FragmentId, Option<FormulaId>>,
    cursor: StateCursor,
    /// The variables whose location depends on where something is, or on its being nowhere.
    watchers: FxHashMap<TrackedValue, Vec<VariableId>>,
    stale: Vec<VariableId>,
    /// How often a fragment has been looked at. Many variables may share a value that keeps moving.
    updates: usize,
    timelines: SecondaryMap<VariableId, Timeline>,
}

pub fn timelines(
    f: &Function,
    m: &MachFunction,
    listing: &Listing,
    cx: &Context,
) -> SecondaryMap<VariableId, Timeline> {
    let (debug, arena) = (&f.debug, cx.arena);
    let mut tracker = Tracker {
        f,
        locator: Locator::new(f, m, listing),
        fragments: Lists::new(
            debug.variables.len(),
            (0..debug.fragments.len() as u32).map(FragmentId::from_u32).map(|id| (debug.fragments[id].variable, id)),
            arena,
        ),
        declared: Table::new(arena, debug.fragments.len(), None),
        cursor: StateCursor::default(),
        watchers: FxHashMap::default(),
        stale: debug.variables.keys().collect(),
        updates: 0,
        timelines: SecondaryMap::with_capacity(debug.variables.len()),
    };
    debug.declared.iter().for_each(|&(fragment, formula)| tracker.declared[fragment] = Some(formula));
    tracker.update(0, &mut ValueLocations::default());
    let is_followed = !debug.follows_values || tracker.follow(m, listing, &Availability::new(f, m, arena));
    if debug.is_abridged || !is_followed {
        cx.count(|| "fallback: variables shown as optimised out (too many steps to follow them)".into());
    }
    tracker.timelines
}

impl Tracker<'_> {
    /// Returns whether the steps allowed were enough.
    fn follow(&mut self, m: &MachFunction, listing: &Listing, availability: &Availability) -> bool {
        let (debug, emitted) = (&self.f.debug, &listing.trace.emitted);
        let budget = STEPS * (emitted.len() + debug.transitions.len());
        let most_updates = budget + STEPS * debug.fragments.len();
        let (mut holdings, mut state, mut cut_short) = (ValueLocations::default(), None, None);
        for (index, &Emitted { item, block, inst, is_shared }) in emitted.iter().enumerate() {
            if self.updates > most_updates {
                cut_short = Some(item);
                break;
            }
            if m.body(block)[0] == inst {
                // Code that also serves another block may have been reached with other values.
                holdings.replace(if is_shared { &[] } else { availability.at_start(block) });
                state = m.body(block).iter().find_map(|&inst| m.insts[inst].line).and_then(|point| debug.state(point));
            }
            state = m.insts[inst].line.map_or(state, |point| debug.state(point));
            let shown = state.filter(|_| !is_shared && self.cursor.steps < budget);
            self.cursor.move_to(&debug.transitions, shown, |id| self.stale.push(debug.fragments[id].variable));
            availability.begin(inst, &mut holdings);
            // The prologue moves no argument.
            self.update(if index == 0 { 0 } else { listing.next_code(item) }, &mut holdings);
            availability.finish(inst, &mut holdings);
        }
        holdings.replace(&[]);
        self.cursor.move_to(&debug.transitions, None, |id| self.stale.push(debug.fragments[id].variable));
        self.update(listing.next_code(cut_short.unwrap_or(listing.trace.end)), &mut holdings);
        availability.is_solved && self.cursor.steps < budget && cut_short.is_none()
    }

    /// Describes again, from an item on, the variables that may have moved.
    fn update(&mut self, item: u32, holdings: &mut ValueLocations) {
        for content in holdings.changed.drain(..) {
            self.stale.extend(self.watchers.get_mut(&content).into_iter().flat_map(|watchers| watchers.drain(..)));
        }
        self.stale.sort_unstable();
        self.stale.dedup();
        let mut pieces = SmallVec::<[LocatedPiece; 2]>::new();
        for variable in self.stale.drain(..) {
            for &fragment in self.fragments.of(variable) {
                self.updates += 1;
                let debug = &self.f.debug;
                if let Some(formula) = self.declared[fragment].or(self.cursor.formula(&debug.transitions, fragment)) {
                    self.locator.locate(
                        &debug.formulas[formula],
                        debug.fragments[fragment].bits,
                        holdings,
                        &mut pieces,
                    );
                }
            }
            self.locator
                .consulted
                .drain(..)
                .for_each(|content| self.watchers.entry(content).or_default().push(variable));
            let (expression, timeline) = (compose(&mut pieces), &mut self.timelines[variable]);
            pieces.clear();
            if timeline.last().is_some_and(|last| last.0 >= item) {
                timeline.pop();
            }
            if timeline.last().map_or(!expression.is_empty(), |last| last.1 != expression) {
                timeline.push((item, expression));
            }
        }
    }
}
