//! The gates on a frame's problems: it may have no error, and nothing at all under a rule that is enforced.

use anyhow::{Result, ensure};
use rdc_protocol::problems::{Phase, Problem, Query, Severity};
use rdc_views::text::counted;

use super::verdict::{Gate, GateKind, Verdict};
use crate::cli::check::events_text;

/// Fails if a rule that is enforced would not run.
pub fn require_running(enforced: &[String], query: &Query) -> Result<()> {
    for rule in rdc_check::describe_rules().iter().filter(|rule| enforced.contains(&rule.name)) {
        let name = &rule.name;
        ensure!(!query.off.contains(name), "the rule {name} is both enforced and turned off");
        ensure!(
            !query.only_reads || rule.phase == Phase::Reading,
            "the rule {name} is enforced, but --quick leaves it out"
        );
    }
    Ok(())
}

pub fn gates(enforced: &[String], problems: &[Problem]) -> Vec<Gate> {
    let errors = gate("no errors", problems.iter().filter(|problem| problem.severity == Severity::Error));
    let of_rule = |rule: &String| gate(&format!("no {rule}"), problems.iter().filter(|problem| problem.rule == *rule));
    std::iter::once(errors).chain(enforced.iter().map(of_rule)).collect()
}

fn gate<'a>(name: &str, problems: impl Iterator<Item = &'a Problem> + Clone) -> Gate {
    let describe = |it: &Problem| format!("{}, {}: {}", it.rule, events_text(&it.events), it.message);
    let details: Vec<_> = problems.clone().map(describe).collect();
    let found = details.len() as u64;
    let verdict = if found == 0 { Verdict::Passed } else { Verdict::Failed };
    Gate {
        value: Some(found),
        limit: Some(0),
        eid: problems.flat_map(|problem| problem.events.first()).next().copied(),
        details,
        ..Gate::new(GateKind::Rule, name, verdict, counted(found, "problem", "problems"))
    }
}
