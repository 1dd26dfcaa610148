//! Makes one module of several, by the rules that a linker would follow for their objects.
//!
//! Only globals are linked. Each reader is then told the new ids, and reads its bodies straight into the result.

use std::collections::hash_map::Entry;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use crate::construct::{Declaration, Prototype, Prototypes};
use crate::ir::{
    ComdatId, ComdatKind, Fault, Global, GlobalId, GlobalKind, Linkage, Module, Name, Result, Structor, Type,
    Visibility,
};
use crate::verify;

/// What has become of the globals of one input.
#[derive(Default)]
pub struct GlobalRenumbering {
    /// What a use of each now means.
    used_as: PrimaryMap<GlobalId, GlobalId>,
    /// Where each one itself is, if it was kept.
    kept_as: PrimaryMap<GlobalId, Option<GlobalId>>,
}

impl GlobalRenumbering {
    pub fn used_as(&self, id: GlobalId) -> GlobalId {
        self.used_as[id]
    }

    pub fn kept_as(&self, id: GlobalId) -> Option<GlobalId> {
        self.kept_as[id]
    }
}

/// Of several globals with one name, the strongest is kept, or the first of equals.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    WeakDeclaration,
    Declaration,
    AvailableExternally,
    LinkOnce,
    Weak,
    /// With its size.
    Common(u32),
    Strong,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Kept,
    /// Another has its name, and it is gone.
    Replaced,
    /// Another has its name, but an alias or a label points into this very one, so it stays under another name.
    Hidden,
    /// Its comdat came earlier, and nothing of its name: only a declaration is left.
    Discarded,
}

/// A global of one of the inputs.
type SourceGlobal = (usize, GlobalId);

/// Fills `linked`, which already has the table of types that the inputs share.
pub fn link<'a>(
    inputs: &mut [(Module<'a>, Prototypes)],
    linked: &mut Module<'a>,
) -> Result<(Prototypes, Vec<GlobalRenumbering>)> {
    let modules: Vec<&Module> = inputs.iter().map(|(module, _)| module).collect();
    let discarded = discarded_comdats(&modules);
    let winners = resolve(&modules, &discarded)?;
    let fates: Vec<_> = (0..modules.len()).map(|input| fates(&modules, input, &winners, &discarded[input])).collect();
    let renumberings = renumber(&modules, &fates, &winners);
    for (name, &(input, id)) in &winners {
        linked.by_name.insert(Name::clone(name), renumberings[input].used_as(id));
    }

    let mut joiner = Joiner { linked, prototypes: Prototypes::default(), comdats: FxHashMap::default(), suffix: 0 };
    let mut replaced = Vec::new();
    for (((module, prototypes), fates), ids) in inputs.iter_mut().zip(&fates).zip(&renumberings) {
        joiner.add(module, prototypes, fates, ids, &mut replaced);
    }
    for (winner, loser) in replaced {
        inherit(&mut joiner.linked.globals[winner], &loser);
    }
    for ((_, own), ids) in inputs.iter().zip(&renumberings) {
        forget_disputed_intrinsics(own, ids, &mut joiner.prototypes);
    }
    verify::data_size(joiner.linked)?;
    Ok((joiner.prototypes, renumberings))
}

/// For each input, the comdats that give way to another input's of the same name.
fn discarded_comdats(modules: &[&Module]) -> Vec<SecondaryMap<ComdatId, bool>> {
    let mut discarded = vec![SecondaryMap::new(); modules.len()];
    let mut chosen = FxHashMap::default();
    for (input, module) in modules.iter().enumerate() {
        for (id, comdat) in module.comdats.iter().filter(|(_, comdat)| comdat.kind != ComdatKind::NoDeduplicate) {
            let size = match module.by_name.get(&comdat.name).map(|&leader| &module[leader].kind) {
                Some(&GlobalKind::Variable { size, .. }) if comdat.kind == ComdatKind::Largest => size,
                _ => 0,
            };
            let mut loser = (size, input, id);
            match chosen.entry(&comdat.name) {
                Entry::Vacant(entry) => _ = entry.insert(loser),
                Entry::Occupied(mut entry) => {
                    if size > entry.get().0 {
                        loser = entry.insert(loser);
                    }
                    discarded[loser.1][loser.2] = true;
                }
            }
        }
    }
    discarded
}

fn is_local(global: &Global) -> bool {
    matches!(global.linkage, Linkage::Private | Linkage::Internal)
}

/// An alias or a label belongs to the comdat of what it points into.
fn is_discarded(module: &Module, id: GlobalId, discarded: &SecondaryMap<ComdatId, bool>) -> bool {
    module[host(&module[id]).unwrap_or(id)].comdat.is_some_and(|comdat| discarded[comdat])
}

/// What an alias, an ifunc or a label cannot be without.
fn host(global: &Global) -> Option<GlobalId> {
    match global.kind {
        GlobalKind::Alias { target: host, .. } | GlobalKind::IFunc { resolver: host } => Some(host),
        GlobalKind::Label { function } => Some(function),
        _ => None,
    }
}

fn strength(global: &Global, is_discarded: bool) -> Strength {
    match (global.linkage, &global.kind) {
        (Linkage::ExternWeak, _) => Strength::WeakDeclaration,
        (Linkage::AvailableExternally, _) => Strength::AvailableExternally,
        _ if is_discarded || !global.is_defined() => Strength::Declaration,
        (Linkage::Common, &GlobalKind::Variable { size, .. }) => Strength::Common(size),
        (Linkage::Weak, _) if global.linkonce => Strength::LinkOnce,
        (Linkage::Weak, _) => Strength::Weak,
        _ => Strength::Strong,
    }
}

/// Chooses one global for each name that is seen from other inputs.
fn resolve<'a>(
    modules: &[&Module<'a>],
    discarded: &[SecondaryMap<ComdatId, bool>],
) -> Result<FxHashMap<Name<'a>, SourceGlobal>> {
    let strength =
        |(input, id): SourceGlobal| strength(&modules[input][id], is_discarded(modules[input], id, &discarded[input]));
    let mut winners = FxHashMap::default();
    for (input, module) in modules.iter().enumerate() {
        for (id, global) in module.globals.iter().filter(|(_, global)| !is_local(global)) {
            let winner = winners.entry(global.name.clone()).or_insert((input, id));
            let complaint = match (strength(*winner), strength((input, id))) {
                _ if *winner == (input, id) => continue,
                (Strength::Strong, Strength::Strong) => "is also defined by an earlier input",
                _ if modules[winner.0][winner.1].tls.is_some() != global.tls.is_some() => {
                    "is thread-local in one input and not in another"
                }
                (earlier, own) => {
                    *winner = if own > earlier { (input, id) } else { *winner };
                    continue;
                }
            };
            return Err(Fault::at(global.pos, format!("'@{}' {complaint}", String::from_utf8_lossy(&global.name))));
        }
    }
    Ok(winners)
}

fn fates(
    modules: &[&Module],
    input: usize,
    winners: &FxHashMap<Name, SourceGlobal>,
    discarded: &SecondaryMap<ComdatId, bool>,
) -> PrimaryMap<GlobalId, Fate> {
    let module = modules[input];
    let fate = |(id, global): (GlobalId, &Global)| match is_local(global) || winners[&global.name] == (input, id) {
        false => Fate::Replaced,
        true if is_discarded(module, id, discarded) => Fate::Discarded,
        true => Fate::Kept,
    };
    let mut fates: PrimaryMap<GlobalId, Fate> = module.globals.iter().map(fate).collect();
    for (id, global) in &module.globals {
        if let Some(host) = host(global).filter(|&host| fates[id] == Fate::Kept && fates[host] == Fate::Replaced) {
            fates[host] = Fate::Hidden;
        }
    }
    fates
}

/// Globals keep their order.
fn renumber(
    modules: &[&Module],
    fates: &[PrimaryMap<GlobalId, Fate>],
    winners: &FxHashMap<Name, SourceGlobal>,
) -> Vec<GlobalRenumbering> {
    let mut ids = (0..).map(GlobalId::new);
    let mut number = |&fate: &Fate| if fate == Fate::Replaced { None } else { ids.next() };
    let kept: Vec<PrimaryMap<GlobalId, _>> =
        fates.iter().map(|fates| fates.values().map(&mut number).collect()).collect();
    let of_input = |(input, module): (usize, &&Module)| {
        let used_as = module.globals.iter().map(|(id, global)| {
            let (input, id) = if is_local(global) { (input, id) } else { winners[&global.name] };
            kept[input][id].expect("a winner is kept")
        });
        GlobalRenumbering { used_as: used_as.collect(), kept_as: kept[input].clone() }
    };
    modules.iter().enumerate().map(of_input).collect()
}

/// What any input demands of a symbol holds for the one that is kept.
fn inherit(winner: &mut Global, loser: &Global) {
    if loser.visibility != Visibility::Default && winner.visibility != Visibility::Hidden {
        winner.visibility = loser.visibility;
        winner.dso_local |= winner.linkage != Linkage::ExternWeak;
    }
    if winner.linkage == Linkage::Common {
        winner.align = winner.align.max(loser.align);
    }
    winner.unnamed_addr &= loser.unnamed_addr;
    winner.retained |= loser.retained;
    winner.compiler_used |= loser.compiler_used;
    if loser.annotations.as_ref().is_some_and(|annotations| annotations.has_local_equivalent) {
        winner.annotate().has_local_equivalent = true;
    }
}

/// Versions of LLVM differ on the operands of some intrinsics, such as `llvm.lifetime.start`. Where the inputs do,
/// the intrinsic is left undeclared, and each call is checked by itself.
fn forget_disputed_intrinsics(own: &Prototypes, ids: &GlobalRenumbering, linked: &mut Prototypes) {
    fn types(declared: Declaration) -> impl Iterator<Item = Type> {
        declared.parameters().iter().map(|parameter| parameter.ty).chain([declared.prototype.result])
    }
    for id in own.by_global.keys() {
        if let Some(declared) = own.of(id).filter(|declared| declared.prototype.builtin.is_some())
            && linked.of(ids.used_as(id)).is_some_and(|kept| types(kept).ne(types(declared)))
        {
            linked.by_global[ids.used_as(id)] = None;
        }
    }
}

struct Joiner<'a, 'j> {
    linked: &'j mut Module<'a>,
    prototypes: Prototypes,
    comdats: FxHashMap<Name<'a>, ComdatId>,
    /// The last number that made a name unique.
    suffix: u64,
}

impl<'a> Joiner<'a, '_> {
    /// Moves in what is kept of one input. Each global that is replaced goes to `replaced`, with its winner.
    fn add(
        &mut self,
        module: &mut Module<'a>,
        prototypes: &Prototypes,
        fates: &PrimaryMap<GlobalId, Fate>,
        ids: &GlobalRenumbering,
        replaced: &mut Vec<(GlobalId, Global<'a>)>,
    ) {
        for (id, mut global) in std::mem::take(&mut module.globals) {
            match fates[id] {
                Fate::Kept => {}
                Fate::Replaced => {
                    replaced.push((ids.used_as(id), global));
                    continue;
                }
                Fate::Hidden => {
                    replaced.push((ids.used_as(id), global.clone()));
                    (global.linkage, global.visibility, global.dso_local) =
                        (Linkage::Internal, Visibility::Default, true);
                }
                Fate::Discarded => {}
            }
            if is_local(&global) && (!global.name.is_empty() || fates[id] == Fate::Discarded) {
                global.name = self.unique_name(global.name);
            }
            if fates[id] == Fate::Discarded {
                let declared = GlobalKind::Variable { constant: false, size: 0, init: None };
                global = Global { tls: global.tls, ..Global::new(global.name, global.pos, declared) };
            }
            global.comdat = global.comdat.map(|comdat| {
                let comdat = &module.comdats[comdat];
                *self.comdats.entry(comdat.name.clone()).or_insert_with(|| self.linked.comdats.push(comdat.clone()))
            });
            renumber_references(&mut global, ids);
            self.linked.globals.push(global);
            let prototype = prototypes.of(id).map(|declared| Prototype {
                parameters: self.prototypes.parameters.add(declared.parameters()),
                personality: declared.prototype.personality.map(|personality| ids.used_as(personality)),
                ..*declared.prototype
            });
            self.prototypes.by_global.push(prototype);
        }

        let (linked, has_body) = (&mut *self.linked, |id: GlobalId| matches!(fates[id], Fate::Kept | Fate::Hidden));
        linked
            .definitions
            .extend(module.definitions.iter().filter(|&&id| has_body(id)).filter_map(|&id| ids.kept_as(id)));
        // A structor that is associated with a definition runs only for the one that is kept.
        let structor = |structor: Structor| {
            let associated = structor.associated.map(|id| ids.used_as(id));
            let is_kept = structor.associated.is_none_or(|id| fates[id] == Fate::Kept);
            is_kept.then(|| Structor { function: ids.used_as(structor.function), associated, ..structor })
        };
        linked.constructors.extend(module.constructors.drain(..).filter_map(structor));
        linked.destructors.extend(module.destructors.drain(..).filter_map(structor));
        if let Some((pos, lines)) = module.asm.take() {
            linked.asm.get_or_insert((pos, Vec::new())).1.extend(lines);
        }
        let variables = module.debug_variables.iter().filter(|&&(id, _)| has_body(id));
        linked.debug_variables.extend(variables.filter_map(|&(id, node)| Some((ids.kept_as(id)?, node))));
        *linked.forbids_calls.get_mut() |= *module.forbids_calls.get_mut();
        for (warning, group) in module.warnings.take() {
            linked.warnings.add_to(group, warning);
        }
    }

    /// Enters the name of the next global, which is local. It gets a number if the name is taken.
    fn unique_name(&mut self, name: Name<'a>) -> Name<'a> {
        let mut unique = name.clone();
        while unique.is_empty() || self.linked.by_name.contains_key(&unique) {
            self.suffix += 1;
            unique = [&name, format!(".{}", self.suffix).as_bytes()].concat().into();
        }
        self.linked.by_name.insert(unique.clone(), self.linked.globals.next_key());
        unique
    }
}

fn renumber_references(global: &mut Global, ids: &GlobalRenumbering) {
    match &mut global.kind {
        GlobalKind::Variable { init: Some(data), .. } => {
            for reference in &mut data.references {
                reference.target = ids.used_as(reference.target);
                reference.minus = reference.minus.map(|minus| ids.used_as(minus));
            }
        }
        GlobalKind::Alias { target: host, .. }
        | GlobalKind::IFunc { resolver: host }
        | GlobalKind::Label { function: host } => {
            *host = ids.kept_as(*host).expect("a host is kept");
        }
        GlobalKind::Function { .. } | GlobalKind::Variable { .. } => {}
    }
    if let Some(associated) = global.annotations.as_mut().and_then(|annotations| annotations.associated.as_mut()) {
        *associated = ids.used_as(*associated);
    }
}
