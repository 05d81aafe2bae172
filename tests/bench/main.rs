//! The figures of `docs/performance.md`, on any captures: `cargo xtask bench PART CAPTURE...`.

#[allow(dead_code)]
#[path = "../cli/server/client.rs"]
mod client;
mod commands;
mod cpu;
mod edits;
mod explain;
#[allow(dead_code, unused_imports)]
#[path = "../browser/harness/mod.rs"]
mod harness;
mod lz4;
mod mcp;
mod page;
mod profiler;
#[path = "../support/mod.rs"]
mod support;

use std::{env, path::Path};

use anyhow::{Context, Result};

use crate::support::rdscope;

type Part = fn(&str) -> Result<()>;

const PARTS: [(&str, Part); 11] = [
    ("commands", commands::inspecting),
    ("replay", commands::replaying),
    ("passes", commands::counter_passes),
    ("cpu", cpu::native),
    ("cpu-page", cpu::in_page),
    ("edits", edits::run),
    ("explain", explain::in_page),
    ("lz4", lz4::run),
    ("mcp", mcp::run),
    ("page", page::run),
    ("profiler", profiler::run),
];

fn main() -> Result<()> {
    let args: Vec<_> = env::args().skip(1).collect();
    let usage = || format!("usage: cargo xtask bench {}|peer CAPTURE...", PARTS.map(|part| part.0).join("|"));
    let (name, captures) = args.split_first().filter(|(_, captures)| !captures.is_empty()).with_context(usage)?;
    let (_, part) = PARTS.iter().find(|part| part.0 == name).with_context(usage)?;
    for capture in captures {
        println!("{}", Path::new(capture).file_name().unwrap_or_default().display());
        part(capture).with_context(|| capture.clone())?;
    }
    Ok(())
}

fn report(what: &str, figures: impl std::fmt::Display) {
    println!("  {what:32}{figures}");
}

/// The value below which `share` of them lie.
fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}
