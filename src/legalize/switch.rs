//! Lowers each `switch` to a search tree whose leaves are compares, bit tests and jump tables.

use std::cmp::Ordering;

use crate::config::Optimizations;
use crate::ir::{
    BinaryOp, Block, CastOp, Context, Edge, Editor, Function, FunctionFlags, IntPredicate, Op, Result, Type, Value,
    sort_by_rank,
};

/// A table needs this many ranges, and may have this many entries for each.
const TABLE_RANGES: usize = 4;
const TABLE_SLACK: u64 = 10;
/// Up to this many clusters are tried one after another.
const LINEAR_CLUSTERS: usize = 3;
/// Bit tests replace at least this many compares for each target that they have.
const BIT_TEST_COMPARES: [usize; 3] = [3, 5, 6];

/// Consecutive keys that go the same way.
#[derive(Clone, Copy)]
struct Range {
    low: i64,
    high: i64,
    edge: Edge,
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Compare,
    BitTests,
    Table,
}

#[derive(Clone, Copy)]
struct Cluster<'a> {
    ranges: &'a [Range],
    method: Method,
}

impl Cluster<'_> {
    fn bounds(&self) -> (i64, i64) {
        (self.ranges[0].low, self.ranges[self.ranges.len() - 1].high)
    }

    fn weight(&self) -> u32 {
        self.ranges.iter().fold(0, |sum, range| sum.saturating_add(range.edge.weight))
    }
}

fn span(ranges: &[Range]) -> u64 {
    ranges[ranges.len() - 1].high.abs_diff(ranges[0].low)
}

pub fn lower(f: &mut Function, cx: &Context) -> Result<()> {
    let tables = cx.config.allows(Optimizations::JUMP_TABLES)
        && !f.attrs.flags.contains(FunctionFlags::NO_JUMP_TABLES)
        && !cx.config.features.has_retpolines();
    let bit_tests = cx.config.optimizes(Optimizations::BIT_TESTS);
    let is_switch = |f: &Function, value| matches!(f.op(value), Op::Switch(_));
    Editor::new(f, cx.arena).rewrite_terminators(is_switch, |ed, value| {
        let edges = ed.f.op(value).edges();
        let (key, cases) = (ed.f.args(value)[0], ed.f.args(value)[1..].to_vec());
        let (default, mut edges) = (ed.f.edges[edges][0], ed.f.edges[edges][1..].to_vec());
        if default.weight == 0 {
            edges.iter_mut().for_each(|edge| edge.weight = 1);
        }
        let is_total = ed.f.op(ed.f.body(default.target)[0]) == Op::Unreachable;
        let mut search = SearchTree { key, default: Edge { weight: default.weight.max(1), ..default }, is_total };
        if ed.f.ty(key).bits() > 64 {
            return search.by_wide_compares(ed, &cases, &edges);
        }
        // Narrow keys are searched as unsigned words, which saves extending them at each compare.
        let ty = ed.f.ty(key);
        let read = |case| if ty.bits() < 32 { ed.f.bits_of(case).map(|bits| bits as i64) } else { ed.f.int_of(case) };
        let keys = cases.iter().map(|&case| read(case).expect("a case is a constant"));
        let ranges = ranges(keys.zip(edges), default.target);
        let limits = match ty.bits() {
            ..32 => (0, ty.mask() as i64),
            bits => (i64::MIN >> (64 - bits), i64::MAX >> (64 - bits)),
        };
        if ty.bits() < 32 {
            search.key = ed.cast(CastOp::ZExt, key, Type::I32);
        }
        search.by_tree(ed, &clusters(&ranges, tables, bit_tests), limits);
    });
    Ok(())
}

fn ranges(cases: impl Iterator<Item = (i64, Edge)>, default: Block) -> Vec<Range> {
    let cases = cases.filter(|(_, edge)| edge.target != default);
    let mut ranges: Vec<_> = cases.map(|(key, edge)| Range { low: key, high: key, edge }).collect();
    sort_by_rank(&mut ranges, |range| range.low);
    ranges.dedup_by(|next, range| {
        let continues = next.edge.target == range.edge.target && next.low - 1 == range.high;
        if continues {
            (range.high, range.edge.weight) = (next.high, range.edge.weight.saturating_add(next.edge.weight));
        }
        continues
    });
    ranges
}

/// The distinct ways out of some ranges, unless there are more than bit tests serve.
fn few_targets(ranges: &[Range]) -> Option<Vec<Edge>> {
    let mut targets: Vec<Edge> = Vec::new();
    for range in ranges {
        match targets.iter_mut().find(|edge| edge.target == range.edge.target) {
            Some(edge) => edge.weight = edge.weight.saturating_add(range.edge.weight),
            None => targets.push(range.edge),
        }
    }
    (targets.len() <= BIT_TEST_COMPARES.len()).then_some(targets)
}

/// Takes from the left the longest run that suits one method. A run ends at the first range that
/// makes it too sparse, unless all the rest is dense, so the whole is linear.
fn clusters(mut ranges: &[Range], tables: bool, bit_tests: bool) -> Vec<Cluster<'_>> {
    let is_dense = |run: &[Range]| span(run) < TABLE_SLACK * run.len() as u64;
    let suits_bit_tests = |run: &[Range]| {
        let compares: usize = run.iter().map(|range| if range.low == range.high { 1 } else { 2 }).sum();
        few_targets(run).is_some_and(|targets| compares >= BIT_TEST_COMPARES[targets.len() - 1])
    };
    let mut clusters = Vec::new();
    while !ranges.is_empty() {
        let longest =
            |fits: &dyn Fn(&[Range]) -> bool| (1..=ranges.len()).take_while(|&end| fits(&ranges[..end])).count();
        let in_word = if bit_tests { longest(&|run| span(run) < 32) } else { 0 };
        let dense = tables.then(|| if is_dense(ranges) { ranges.len() } else { longest(&is_dense) });
        let table = dense.filter(|&count| count >= TABLE_RANGES).unwrap_or(0);
        let (count, method) = match in_word {
            2.. if in_word >= table && suits_bit_tests(&ranges[..in_word]) => (in_word, Method::BitTests),
            _ if table > 0 => (table, Method::Table),
            _ => (1, Method::Compare),
        };
        let (run, rest) = ranges.split_at(count);
        clusters.push(Cluster { ranges: run, method });
        ranges = rest;
    }
    clusters
}

struct SearchTree {
    key: Value,
    default: Edge,
    /// The default is unreachable.
    is_total: bool,
}

impl SearchTree {
    fn onward(ed: &mut Editor, weight: u32) -> Edge {
        let block = ed.new_block(&[]);
        Edge { weight: weight.max(1), ..ed.edge(block, &[]) }
    }

    fn weight(clusters: &[Cluster]) -> u32 {
        clusters.iter().fold(0, |sum, cluster| sum.saturating_add(cluster.weight()))
    }

    fn by_wide_compares(&self, ed: &mut Editor, cases: &[Value], edges: &[Edge]) {
        for (&case, &edge) in cases.iter().zip(edges) {
            let (is_equal, next) = (ed.icmp(IntPredicate::Eq, self.key, case), Self::onward(ed, 1));
            ed.branch(is_equal, edge, next);
            ed.switch_to(next.target);
        }
        ed.jump(self.default);
    }

    /// `limits` are the least and greatest key that can reach a node.
    fn by_tree(&self, ed: &mut Editor, mut clusters: &[Cluster], mut limits: (i64, i64)) {
        let mut pending = Vec::new();
        loop {
            while clusters.len() > LINEAR_CLUSTERS {
                let (below, above) = clusters.split_at(clusters.len() / 2);
                let pivot = above[0].bounds().0;
                let is_below = ed.icmp_imm(IntPredicate::Slt, self.key, pivot as u64);
                let (left, right) = (Self::onward(ed, Self::weight(below)), Self::onward(ed, Self::weight(above)));
                ed.branch(is_below, left, right);
                ed.switch_to(left.target);
                pending.push((right.target, above, (pivot, limits.1)));
                (clusters, limits.1) = (below, pivot - 1);
            }
            self.one_by_one(ed, clusters, limits);
            let Some(next) = pending.pop() else { return };
            ed.switch_to(next.0);
            (clusters, limits) = (next.1, next.2);
        }
    }

    fn one_by_one(&self, ed: &mut Editor, clusters: &[Cluster], limits: (i64, i64)) {
        let mut clusters = clusters.to_vec();
        sort_by_rank(&mut clusters, |cluster| !cluster.weight());
        let Some((last, earlier)) = clusters.split_last() else { return ed.jump(self.default) };
        for (index, cluster) in earlier.iter().enumerate() {
            let next = Self::onward(ed, Self::weight(&clusters[index + 1..]).saturating_add(self.default.weight));
            self.try_cluster(ed, cluster, Some(next));
            ed.switch_to(next.target);
        }
        self.try_cluster(ed, last, (!self.is_total && last.bounds() != limits).then_some(self.default));
    }

    /// With no way out for a key outside the cluster, the key is known to be inside.
    fn try_cluster(&self, ed: &mut Editor, cluster: &Cluster, outside: Option<Edge>) {
        let (mut low, high) = cluster.bounds();
        // Starting at zero saves a subtraction, if the keys in between go to the default anyway.
        let is_near_zero = match cluster.method {
            Method::Compare => false,
            Method::BitTests => low > 0 && high < 32,
            Method::Table => (1..4).contains(&low),
        };
        if is_near_zero && outside.is_none_or(|edge| edge.target == self.default.target) {
            low = 0;
        }
        let offset = ed.binary_imm(BinaryOp::Add, self.key, low.wrapping_neg() as u64);
        if let Some(outside) = outside {
            let is_inside = match low.cmp(&high) {
                Ordering::Equal => ed.icmp_imm(IntPredicate::Eq, self.key, low as u64),
                _ => ed.icmp_imm(IntPredicate::Ule, offset, high.abs_diff(low)),
            };
            if cluster.method == Method::Compare {
                return ed.branch(is_inside, cluster.ranges[0].edge, outside);
            }
            let inside = Self::onward(ed, cluster.weight());
            ed.branch(is_inside, inside, outside);
            ed.switch_to(inside.target);
        }
        let index = ed.resize(offset, Type::I32, false);
        match cluster.method {
            Method::Compare => ed.jump(cluster.ranges[0].edge),
            Method::BitTests => self.test_bits(ed, cluster.ranges, index, low),
            Method::Table => {
                let mut entries = Vec::new();
                for range in cluster.ranges {
                    let keys = range.high.abs_diff(range.low) as u32 + 1;
                    entries.resize(range.low.abs_diff(low) as usize, Edge { weight: 0, ..self.default });
                    entries.extend((0..keys).map(|_| Edge { weight: range.edge.weight.div_ceil(keys), ..range.edge }));
                }
                ed.terminate(Op::JumpTable, &[index], &entries);
            }
        }
    }

    /// `(mask >> index) & 1` for each target, which lowering makes a `bt`.
    fn test_bits(&self, ed: &mut Editor, ranges: &[Range], index: Value, low: i64) {
        for edge in few_targets(ranges).expect("the cluster was chosen for that") {
            let keys =
                ranges.iter().filter(|range| range.edge.target == edge.target).flat_map(|range| range.low..=range.high);
            let mask = ed.constant(Type::I32, keys.fold(0, |mask, key| mask | 1 << (key - low)));
            let shifted = ed.binary(BinaryOp::LShr, mask, index);
            let (is_set, next) = (ed.cast(CastOp::Trunc, shifted, Type::I1), Self::onward(ed, edge.weight));
            ed.branch(is_set, edge, next);
            ed.switch_to(next.target);
        }
        ed.jump(self.default);
    }
}
