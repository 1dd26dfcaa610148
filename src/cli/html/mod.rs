//! `--dump-html`: one self-contained page with each function after each pass, side by side.

mod graph;
mod listing;

use std::collections::BTreeSet;

use crate::driver::Snapshot;

const ARROWHEAD: &str = r##"<svg width="0" height="0"><marker id="arrow" viewBox="0 0 6 6" refX="6" refY="3"
markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L6 3L0 6z" fill="#5a6875"/></marker></svg>"##;

const GUIDE: &str = "Point at a value to light it, and in green its halves and registers. \
    Struck-out producers are folded into their consumers. Click a heading to close its column.";

pub fn page(input: &str, snapshots: &[Snapshot]) -> String {
    let (title, style, script) = (escape(input), include_str!("page.css"), include_str!("page.js"));
    let functions: String = snapshots.chunk_by(|a, b| a.function == b.function).map(function).collect();
    format!(
        "<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<title>{title}</title>\n<style>\n{style}</style>\n\
         <h1>{title}</h1>\n<p>{GUIDE}</p>\n{ARROWHEAD}\n{functions}<script>\n{script}</script>\n"
    )
}

fn function(passes: &[Snapshot]) -> String {
    let lineage = passes.iter().flat_map(|snapshot| &snapshot.lineage);
    let links = lineage.map(|(from, to)| format!("{from}={to}")).collect::<BTreeSet<_>>();
    let (links, name) = (Vec::from_iter(links).join(" "), escape(&passes[0].function));
    let mut html = format!("<section data-links=\"{links}\">\n<h2>@{name}</h2>\n<div class=\"passes\">\n");
    for alike in passes.chunk_by(|a, b| a.text == b.text) {
        let (pass, graph, text) = (alike[0].pass, graph::draw(&alike[0]), listing::mark_up(&alike[0]));
        html += &format!("<details open><summary>{pass}</summary><div class=\"graph\">{graph}</div>");
        html += &format!("<pre>{text}</pre></details>\n");
        if alike.len() > 1 {
            let idle: Vec<_> = alike[1..].iter().map(|snapshot| snapshot.pass).collect();
            html += &format!("<aside>no change in {}</aside>\n", idle.join(", "));
        }
    }
    html + "</div>\n</section>\n"
}

/// The attribute by which the page's script knows a name.
fn key_attribute(snapshot: &Snapshot, name: &str) -> String {
    format!("data-key=\"{}\"", escape(snapshot.keys.get(name).map_or(name, String::as_str)))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
