//! The table of rules. To add one, write its file in its group's folder, and add it to that group's `RULES`.
//!
//! A rule's file opens with what it finds and why that is bad. An error must be one: whatever a working program can do
//! is at most a warning.

mod draws;
mod frame;
mod inputs;
mod shaders;
mod waste;

use rdc_protocol::problems;
use rdc_replay::{Result, fault};

use crate::rule::Rule;

/// At one event, problems are found and listed in this order.
const GROUPS: &[(&str, &[&Rule])] = &[
    ("inputs", inputs::RULES), //
    ("shaders", shaders::RULES),
    ("frame", frame::RULES),
    ("draws", draws::RULES),
    ("waste", waste::RULES),
];

pub(crate) fn all() -> impl Iterator<Item = &'static Rule> {
    GROUPS.iter().flat_map(|(_, rules)| rules.iter().copied())
}

pub(crate) fn position(rule: &Rule) -> Option<usize> {
    all().position(|known| known.name == rule.name)
}

pub fn describe_rules() -> Vec<problems::Rule> {
    let describe = |group: &str, rule: &Rule| problems::Rule {
        name: rule.name.into(),
        group: group.into(),
        phase: rule.phase,
        summary: rule.summary.into(),
    };
    GROUPS.iter().flat_map(|(group, rules)| rules.iter().map(|rule| describe(group, rule))).collect()
}

/// Fails, with the nearest name, unless a rule has this one.
pub fn require_rule(name: &str) -> Result<()> {
    let typed: String = name.chars().take(60).collect();
    match all().map(|rule| rule.name).min_by_key(|known| strsim::levenshtein(known, &typed)) {
        Some(nearest) if nearest != name => {
            Err(fault!(BadRequest, "there is no rule \"{typed}\": the nearest is \"{nearest}\""))
        }
        _ => Ok(()),
    }
}
