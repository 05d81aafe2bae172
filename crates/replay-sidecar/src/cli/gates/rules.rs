//! The gates on a frame's problems: it may have no error, and nothing at all under a rule that is enforced.

use anyhow::{Result, ensure};
use rdc_protocol::problems::{Phase, Problem, Query, Severity};
use rdc_views::text::counted;

use super::{
    doubts::Doubts,
    verdict::{Gate, GateKind, Verdict},
};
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

pub fn gates(enforced: &[String], problems: &[Problem], doubts: &Doubts) -> Vec<Gate> {
    let errors = problems.iter().filter(|problem| problem.severity == Severity::Error).collect();
    let of_rule = |rule: &String| problems.iter().filter(|problem| problem.rule == *rule).collect();
    let enforced = enforced.iter().map(|rule| gate(rule, of_rule(rule), doubts));
    std::iter::once(gate("errors", errors, doubts)).chain(enforced).collect()
}

fn gate(forbidden: &str, problems: Vec<&Problem>, doubts: &Doubts) -> Gate {
    let found = format!("found {}", counted(problems.len() as u64, "problem", "problems"));
    let (verdict, message) = match &doubts.lost_calls {
        _ if !problems.is_empty() => (Verdict::Failed, found),
        Some(doubt) => (Verdict::Unchecked, format!("{found}, but {doubt}")),
        None => (Verdict::Passed, found),
    };
    let describe = |it: &&Problem| format!("{}, {}: {}", it.rule, events_text(&it.events), it.message);
    Gate {
        value: Some(problems.len() as u64),
        limit: Some(0),
        eid: problems.iter().find_map(|problem| problem.events.first()).copied(),
        details: problems.iter().map(describe).collect(),
        ..Gate::new(GateKind::Rule, format!("no {forbidden}"), verdict, message)
    }
}
