//! The commands that give a program what the page shows. `tests/scenes/README.md` states the right answers.

mod pixels;
mod query;
mod schemas;
mod selection;
mod texts;

use crate::support::{Ran, fixture, rdscope};

/// Runs a line whose words have no spaces. A word that begins with `@` names a fixture.
fn run(line: &str) -> Ran {
    Ran::of(&mut command(line))
}

fn command(line: &str) -> std::process::Command {
    let mut command = rdscope(&[]);
    command.args(line.split(' ').map(|word| word.strip_prefix('@').map_or(word.to_owned(), fixture)));
    command
}

#[track_caller]
fn json(line: &str) -> serde_json::Value {
    run(&format!("{line} --json")).expect(0).json()
}

/// The output, with one space between its words.
#[track_caller]
fn words(line: &str) -> String {
    run(line).expect(0).stdout.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn refuses(line: &str, cause: &str) {
    let ran = run(line).expect(2);
    assert!(ran.stderr.contains(cause) && ran.stdout.is_empty(), "{line}: {}{}", ran.stdout, ran.stderr);
}
