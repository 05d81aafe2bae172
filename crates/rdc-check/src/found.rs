//! Problems with their repeats, and the order in which they are listed.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    hash::{DefaultHasher, Hash, Hasher},
};

use rdc_core::frame::Eid;
use rdc_protocol::problems::{Evidence, Problem, Severity, Size};

use crate::rule::{Rule, Standing};

/// The problems of one rule and severity that are told apart. One more stands for all the rest.
const MOST_OF_A_KIND: usize = 20;
const MOST_NOTES: usize = 20;

/// One occurrence of a problem.
pub struct Sighting {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub eid: Eid,
    pub size: Option<Size>,
}

/// What the first sighting says of a problem.
pub struct Description {
    pub message: String,
    pub evidence: Vec<Evidence>,
    pub standing: Standing,
}

#[derive(Default)]
pub struct Found {
    problems: Vec<(&'static Rule, Standing, Problem)>,
    /// The index of each problem, by its rule and severity, and then by the hash of its subject.
    kinds: HashMap<(&'static str, Severity), HashMap<Option<u64>, usize>>,
    worst: BTreeMap<Eid, Severity>,
    sightings: u64,
    notes: Vec<String>,
}

impl Found {
    pub fn add(&mut self, sighting: Sighting, subject: impl Hash, describe: impl FnOnce() -> Description) {
        let Sighting { rule, severity, eid, size } = sighting;
        let mut hasher = DefaultHasher::new();
        subject.hash(&mut hasher);
        let kind = self.kinds.entry((rule.name, severity)).or_default();
        let subject =
            Some(hasher.finish()).filter(|&hash| kind.len() < MOST_OF_A_KIND || kind.contains_key(&Some(hash)));
        let index = *kind.entry(subject).or_insert_with(|| {
            let Description { mut message, evidence, standing } = describe();
            if subject.is_none() {
                message += " It stands for all further problems of this rule, whose details differ.";
            }
            let problem = Problem {
                rule: rule.name.into(),
                severity,
                eid,
                message,
                remedy: rule.remedy.into(),
                events: Vec::new(),
                evidence,
                size: size.map(|size| size.unit.times(0)),
            };
            self.problems.push((rule, standing, problem));
            self.problems.len() - 1
        });

        let problem = &mut self.problems[index].2;
        if let Some((total, more)) = problem.size.as_mut().zip(size) {
            total.amount = total.amount.saturating_add(more.amount);
        }
        if eid != 0 && problem.events.last() != Some(&eid) {
            problem.events.push(eid);
            self.sightings += 1;
        }
        if severity != Severity::Advice {
            self.worst.entry(eid).and_modify(|worst| *worst = severity.min(*worst)).or_insert(severity);
        }
    }

    pub fn worst_at(&self, eid: Eid) -> Option<Severity> {
        self.worst.get(&eid).copied()
    }

    /// The events of all problems together, which is what a list costs.
    pub fn sightings(&self) -> u64 {
        self.sightings
    }

    /// The worst first; then causes before consequences; then by event. Advice is by rule, with the largest first.
    pub fn list(&self) -> Vec<Problem> {
        let mut problems = self.problems.clone();
        for (.., problem) in &mut problems {
            problem.events.sort_unstable();
            problem.events.dedup();
        }
        problems.sort_by_key(|(rule, standing, problem)| {
            let size = problem.size.map_or(0, |size| size.amount);
            let waste = (problem.severity == Severity::Advice).then(|| (crate::rules::position(rule), Reverse(size)));
            (problem.severity, waste, *standing, problem.eid)
        });
        problems.into_iter().map(|(.., problem)| problem).collect()
    }

    pub fn note(&mut self, mut text: String) {
        if self.notes.len() >= MOST_NOTES {
            text = format!("more than these {MOST_NOTES} things could not be checked");
        }
        if !self.notes.contains(&text) {
            self.notes.push(text);
        }
    }

    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}
