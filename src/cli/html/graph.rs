//! Draws a control-flow graph as SVG, in rows: each block lies below all that jump forward to it.

use std::collections::HashMap;
use std::fmt::Write;

use super::{escape, key_attribute};
use crate::driver::Snapshot;

const ROW: f32 = 38.0;
const COLUMN: f32 = 64.0;
const HALF_WIDTH: f32 = 24.0;
const HALF_HEIGHT: f32 = 9.0;
/// Room on each side for the edges that curve around other blocks.
const MARGIN: f32 = 44.0;
/// A longer name is cut short in its box.
const LETTERS: usize = 7;

/// Each edge as a pair of indices into the snapshot's blocks, in order.
fn edges(snapshot: &Snapshot) -> Vec<(usize, usize)> {
    let numbers: HashMap<&String, usize> = snapshot.flow.iter().map(|(name, _)| name).zip(0..).collect();
    let from_each = snapshot.flow.iter().enumerate().flat_map(|(from, (_, successors))| {
        successors.iter().filter_map(|name| numbers.get(name)).map(move |&to| (from, to))
    });
    from_each.collect()
}

pub fn draw(snapshot: &Snapshot) -> String {
    let (blocks, edges) = (&snapshot.flow, &edges(snapshot));
    let mut rows = vec![0; blocks.len()];
    for &(from, to) in edges.iter().filter(|(from, to)| from < to) {
        rows[to] = rows[to].max(rows[from] + 1);
    }
    let mut widths = vec![0; rows.iter().max().map_or(0, |last| last + 1)];
    let next_column = |&row: &usize| {
        widths[row] += 1;
        widths[row] - 1
    };
    let columns: Vec<usize> = rows.iter().map(next_column).collect();
    let width = widths.iter().max().map_or(0.0, |&most| most as f32 * COLUMN) + 2.0 * MARGIN;
    let centre = |block: usize| {
        let offset = columns[block] as f32 - (widths[rows[block]] - 1) as f32 / 2.0;
        (width / 2.0 + offset * COLUMN, (rows[block] as f32 + 0.5) * ROW)
    };

    let mut svg = format!(r#"<svg width="{width}" height="{}">"#, widths.len() as f32 * ROW);
    for &(from, to) in edges {
        let ((x0, y0), (x1, y1)) = (centre(from), centre(to));
        let (class, path) = if rows[to] == rows[from] + 1 {
            ("edge", format!("M{x0} {}L{x1} {}", y0 + HALF_HEIGHT, y1 - HALF_HEIGHT))
        } else {
            // Other edges go round the nearer side; if neither is, down on the left and up on the right.
            let (class, bias) = if rows[to] > rows[from] { ("edge", -1.0) } else { ("edge back", 1.0) };
            let side = (x0 + x1 - width + bias).signum();
            let (x0, x1) = (x0 + side * HALF_WIDTH, x1 + side * HALF_WIDTH);
            let reach = side * (20.0 + 6.0 * rows[to].abs_diff(rows[from]) as f32).min(MARGIN + 16.0);
            let (y0, y1) = (y0 + 4.0, y1 - 4.0);
            (class, format!("M{x0} {y0}C{} {y0} {} {y1} {x1} {y1}", x0 + reach, x1 + reach))
        };
        _ = write!(svg, r#"<path class="{class}" d="{path}"/>"#);
    }
    for (block, (name, _)) in blocks.iter().enumerate() {
        let ((x, y), key) = (centre(block), key_attribute(snapshot, name));
        let label = escape(&name.trim_start_matches('%').chars().take(LETTERS).collect::<String>());
        let (left, top, width, height) = (x - HALF_WIDTH, y - HALF_HEIGHT, 2.0 * HALF_WIDTH, 2.0 * HALF_HEIGHT);
        _ = write!(svg, r#"<g {key}><rect x="{left}" y="{top}" width="{width}" height="{height}" rx="4"/>"#);
        _ = write!(svg, r#"<title>{}</title><text x="{x}" y="{y}">{label}</text></g>"#, escape(name));
    }
    svg + "</svg>"
}
