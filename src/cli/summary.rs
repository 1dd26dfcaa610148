//! What `--print-after`, `--stats` and `--time-passes` print.

use std::time::Duration;

use crate::driver::{Report, Snapshot};

pub fn render(report: &Report, print_after: &[(&str, String)]) -> String {
    let mut text = String::new();
    for Snapshot { function, pass, text: body, .. } in &report.snapshots {
        if let Some((_, pass)) = print_after.iter().find(|(wanted, _)| wanted == pass) {
            text += &format!("; *** after {pass}: @{function} ***\n{}\n\n", body.trim_end());
        }
    }
    for (name, count) in &report.stats {
        text += &format!("{count:8} {name}\n");
    }
    if !report.times.is_empty() {
        let total: Duration = report.times.iter().map(|&(_, time)| time).sum();
        for (pass, time) in report.times.iter().chain([&("total, over all threads", total)]) {
            let share = 100.0 * time.as_secs_f64() / total.as_secs_f64();
            text += &format!("{:10.3} ms {share:5.1}% {pass}\n", 1e3 * time.as_secs_f64());
        }
    }
    text
}
