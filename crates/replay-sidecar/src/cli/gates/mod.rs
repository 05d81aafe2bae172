//! `rdscope check` as a gate for CI: each capture is held to its rules, a budget and a reference picture.
//!
//! A gate passes only if it was really decided. One that was not is *unchecked*, and the status is then 2.

mod budget;
mod doubts;
mod limits;
mod measure;
mod outputs;
mod picture;
mod rules;
mod summary;
mod verdict;

use std::path::{self, Path, PathBuf};

use anyhow::{Result, bail, ensure};
use rdc_protocol::problems::Query;

pub use self::doubts::Doubts;
use self::{
    budget::Budget,
    outputs::Content,
    picture::PictureFlags,
    summary::{junit, markdown, text},
    verdict::{CheckedCapture, CheckedCaptures, Gate, GateKind, Verdict},
};
#[cfg(feature = "schema")]
pub use self::{budget::schema::schema as budget_schema, verdict::CheckedCaptures as Report};
use super::{
    Outcome, check,
    edits::EditList,
    input::Input,
    opened, output,
    replayer::{Options, Replayer},
};

#[derive(clap::Args)]
#[group(id = "gate_flags")]
#[command(next_help_heading = "Gates")]
pub struct GateFlags {
    /// Limits for the frame, such as 'draws<=500,texture_bytes<=256MiB', or a TOML file that can limit markers too
    #[arg(long, value_name = "LIMITS|FILE")]
    budget: Vec<PathBuf>,
    /// Fail on the warnings and the advice of these rules too
    #[arg(long, value_name = "RULE,…", value_delimiter = ',')]
    enforce: Vec<String>,
    #[command(flatten)]
    picture: PictureFlags,
    /// Save the verdicts as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Save the verdicts as Markdown, such as to "$GITHUB_STEP_SUMMARY"
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

/// What is asked of every capture.
pub struct Gates<'a> {
    flags: &'a GateFlags,
    budget: Budget,
    query: Query,
    options: &'a Options,
    edits: &'a EditList,
}

impl GateFlags {
    pub fn is_any_given(&self) -> bool {
        let has_summary = self.summaries().next().is_some();
        !self.budget.is_empty() || !self.enforce.is_empty() || self.picture.is_given() || has_summary
    }

    fn summaries(&self) -> impl Iterator<Item = &PathBuf> {
        self.junit.iter().chain(&self.markdown)
    }

    /// Fails unless the summaries can be saved without the loss of a capture, a budget or each other.
    fn require_own_files(&self, inputs: &[Input]) -> Result<()> {
        let mut taken: Vec<_> = inputs.iter().map(|input| &input.file).chain(&self.budget).collect();
        for path in self.summaries() {
            let is_taken = taken.iter().any(|other| is_same_file(path, other));
            ensure!(!is_taken, "this command also uses {}, so a summary cannot overwrite it", path.display());
            outputs::require_replaceable(path, Content::Text)?;
            taken.push(path);
        }
        Ok(())
    }

    /// One that cannot be written does not cost the other.
    fn save_summaries(&self, checked: &CheckedCaptures) -> Result<()> {
        let save = |path: &Option<PathBuf>, bytes: &[u8]| {
            path.iter().try_for_each(|it| outputs::write(it, Content::Text, bytes))
        };
        save(&self.junit, &junit::document(checked)?).and(save(&self.markdown, markdown::document(checked).as_bytes()))
    }
}

impl<'a> Gates<'a> {
    /// It finds every mistake in the flags and the budgets, and opens no capture.
    pub fn new(flags: &'a GateFlags, mut query: Query, options: &'a Options, edits: &'a EditList) -> Result<Self> {
        flags.enforce.iter().try_for_each(|name| rdc_check::require_rule(name))?;
        let mut budget = Budget { enforced: flags.enforce.clone(), ..Budget::default() };
        flags.budget.iter().try_for_each(|given| budget.add(given))?;
        budget.enforced.sort();
        budget.enforced.dedup();
        query.off.append(&mut budget.off);
        rules::require_running(&budget.enforced, &query)?;
        Ok(Self { flags, budget, query, options, edits })
    }

    pub fn run(&self, inputs: &[Input], prints_json: bool) -> Result<Outcome> {
        self.flags.require_own_files(inputs)?;
        self.flags.picture.require_distinct(inputs)?;
        let mut captures = Vec::new();
        for input in inputs {
            if !prints_json {
                output::even_if_unread(text::line(&format!("== {}", input.file.display())))?;
            }
            let capture = self.check(input);
            if !prints_json {
                output::even_if_unread(text::capture(&capture))?;
            }
            captures.push(capture);
        }
        let checked = CheckedCaptures { verdict: Verdict::gravest(captures.iter().map(|it| it.verdict)), captures };
        let saved = self.flags.save_summaries(&checked);
        output::even_if_unread(if prints_json { output::json(&checked) } else { text::line(&checked.tally()) })?;
        // A closed pipe among its causes would end the command with status 0.
        saved.map_err(|error| anyhow::anyhow!("{error:#}"))?;
        conclude(&checked)
    }

    /// Whatever goes wrong becomes a gate that is unchecked, so that it stops no other capture.
    fn check(&self, input: &Input) -> CheckedCapture {
        let file = input.file.display().to_string();
        let mut capture = CheckedCapture {
            file,
            verdict: Verdict::Passed,
            gates: Vec::new(),
            problems: Vec::new(),
            notes: Vec::new(),
        };
        let outcome = self.add_gates(input, &mut capture);
        let status = opened::close_all();
        if status.is_err() {
            // Nothing stands that may have been computed from missing bytes.
            capture.gates.clear();
            capture.problems.clear();
        }
        if let Err(cause) = status.map_err(anyhow::Error::from).and(outcome) {
            capture.gates.push(Gate::unchecked(GateKind::Capture, "capture", &cause));
        }
        capture.verdict = Verdict::gravest(capture.gates.iter().map(|gate| gate.verdict));
        capture
    }

    fn add_gates(&self, input: &Input, capture: &mut CheckedCapture) -> Result<()> {
        let mut session = input.open()?;
        let mut replayer = Replayer::start(input, self.options)?;
        let doubts = Doubts::settle(&mut session, &mut replayer)?;
        self.edits.apply(&mut replayer)?;

        let report = check::examine(&mut replayer, &self.query)?;
        check::tell_notes(&report);
        capture.notes = report.notes;
        capture.problems = report.problems.unwrap_or_default();
        let left_out = doubts::left_out(&mut replayer, rdc_protocol::Command::LeftOut)?;
        capture.gates.extend(rules::gates(&self.budget.enforced, &capture.problems, &doubts, &left_out));
        capture.gates.extend(limits::gates(&self.budget, &session, &mut replayer, &doubts)?);
        capture.gates.extend(self.flags.picture.gate(input, &session, &mut replayer, &doubts));
        Ok(())
    }
}

fn conclude(checked: &CheckedCaptures) -> Result<Outcome> {
    for capture in &checked.captures {
        if let Some(gate) = capture.gates.iter().find(|gate| gate.verdict == Verdict::Unchecked) {
            // An error about the capture itself names its file.
            let subject = if gate.kind == GateKind::Capture {
                String::new()
            } else {
                format!("{}: {}: ", capture.file, gate.name)
            };
            bail!("not every gate could be checked. The first: {subject}{}", gate.message);
        }
    }
    Ok(if checked.verdict == Verdict::Failed { Outcome::Finding } else { Outcome::Clean })
}

/// Neither has to exist.
fn is_same_file(one: &Path, other: &Path) -> bool {
    // Comparing opens both for reading, which for a pipe would wait for a writer.
    if one.is_file() && other.is_file() {
        return same_file::is_same_file(one, other).unwrap_or(false);
    }
    !one.exists() && path::absolute(one).is_ok_and(|one| path::absolute(other).is_ok_and(|other| one == other))
}
