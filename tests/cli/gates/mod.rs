//! `rdscope check` and `rdscope diff` as a project's CI runs them, on a machine with no driver.

mod baselines;
mod budgets;
mod example;
mod pictures;
mod summaries;

use std::path::Path;

use serde_json::Value;

use crate::support::{Ran, hide_drivers, rdscope};

fn run_in(folder: impl AsRef<Path>, args: &[&str]) -> Ran {
    Ran::of(hide_drivers(&mut rdscope(args)).current_dir(folder))
}

/// The gates of one capture, after that on its errors.
#[track_caller]
fn gates(folder: impl AsRef<Path>, capture: &str, flags: &[&str], status: i32) -> Vec<Value> {
    let checked = run_in(folder, &[&["check", capture, "--quick", "--json"], flags].concat()).expect(status).json();
    checked["captures"][0]["gates"].as_array().unwrap()[1..].to_vec()
}

fn column<'a>(gates: &'a [Value], key: &str) -> Vec<&'a Value> {
    gates.iter().map(|gate| &gate[key]).collect()
}

#[track_caller]
fn assert_says(gate: &Value, verdict: &str, words: &str) {
    assert!(gate["verdict"] == verdict && gate["message"].as_str().unwrap().contains(words), "{gate}");
}
