//! Takes the rules through a frame, a slice at a time.

use rdc_core::{Progress, frame::Eid};
use rdc_protocol::problems::{Phase, Query, Report};
use rdc_replay::{Fault, FaultKind, Result};

use crate::{
    Event, Model, Uses,
    context::{Context, Facts},
    found::Found,
    rule::{Check, Rule},
    rules,
};

/// A list with no more events than this is sent with every slice.
const SHORT_LIST: u64 = 10_000;

pub struct Checker {
    query: Query,
    facts: Facts,
    found: Found,
    phase: Option<Phase>,
    checks: Vec<(&'static Rule, Box<dyn Check>)>,
    /// The last event that every check of the phase has seen.
    reach: Eid,
    /// The event after it, if a cancellation came in its midst, and how many checks have seen that.
    begun: Option<(Event, usize)>,
    /// [`Found::sightings`] when the problems were last listed.
    listed: u64,
}

impl Checker {
    pub fn new(model: &dyn Model, query: Query) -> Result<Self> {
        query.off.iter().try_for_each(|name| rules::require_rule(name))?;
        let mut checker = Self {
            query,
            facts: Facts::new(model),
            found: Found::default(),
            phase: None,
            checks: Vec::new(),
            reach: 0,
            begun: None,
            listed: 0,
        };
        checker.begin(Some(Phase::Reading));
        Ok(checker)
    }

    pub fn query(&self) -> &Query {
        &self.query
    }

    pub fn phase(&self) -> Option<Phase> {
        self.phase
    }

    /// Works until `is_due`, or to the end of a phase. It can be called again after a cancellation, and loses nothing.
    pub fn advance(&mut self, model: &mut dyn Model, is_due: &dyn Fn() -> bool) -> Result<Report> {
        let before = self.phase;
        while self.phase.is_some() && self.phase == before {
            // The reading phase gathers facts for the next, even with all its rules off.
            let is_idle = self.checks.is_empty() && (self.query.only_reads || self.phase == Some(Phase::Running));
            if is_idle || self.reach == self.facts.frame.last_eid() {
                self.end_phase(model);
                continue;
            }
            self.check_event(model)?;
            if is_due() {
                break;
            }
        }

        // Listing only when a long list has grown by a quarter keeps the whole check linear.
        let sightings = self.found.sightings();
        let is_listed =
            self.phase.is_none() || self.phase != before || sightings <= SHORT_LIST || sightings > self.listed / 4 * 5;
        if is_listed {
            self.listed = sightings;
        }
        let total = self.facts.frame.last_eid().into();
        Ok(Report {
            phase: self.phase,
            progress: Progress { done: if self.phase.is_some() { self.reach.into() } else { total }, total },
            problems: is_listed.then(|| self.found.list()),
            notes: self.found.notes().to_vec(),
            rules: rules::describe_rules(),
        })
    }

    fn begin(&mut self, phase: Option<Phase>) {
        let is_on = |rule: &&Rule| Some(rule.phase) == phase && !self.query.off.iter().any(|name| name == rule.name);
        self.checks = rules::all().filter(is_on).map(|rule| (rule, (rule.start)())).collect();
        self.phase = phase;
        self.reach = 0;
    }

    fn end_phase(&mut self, model: &mut dyn Model) {
        for (rule, check) in &mut self.checks {
            check.finish(&mut Context { model, facts: &self.facts, found: &mut self.found, rule });
        }
        self.begin((self.phase == Some(Phase::Reading) && !self.query.only_reads).then_some(Phase::Running));
    }

    fn check_event(&mut self, model: &mut dyn Model) -> Result<()> {
        let (event, seen) = match self.begun.take() {
            Some(begun) => begun,
            None => (self.read_event(model, self.reach + 1)?, 0),
        };
        for (index, (rule, check)) in self.checks.iter_mut().enumerate().skip(seen) {
            match check.event(&mut Context { model, facts: &self.facts, found: &mut self.found, rule }, &event) {
                Err(fault) if ends_slice(&fault) => {
                    self.begun = Some((event, index));
                    return Err(fault);
                }
                Err(fault) => self.found.note(fault.to_string()),
                Ok(()) => {}
            }
        }
        self.reach += 1;
        Ok(())
    }

    fn read_event(&mut self, model: &mut dyn Model, eid: Eid) -> Result<Event> {
        let kind = self.facts.frame.action(eid).map(|action| action.kind);
        let mut event = Event { eid, kind, work: model.work(eid)?, operations: Vec::new(), uses: Uses::default() };
        if self.phase == Some(Phase::Reading) {
            match model.operations(eid) {
                Ok(operations) => event.operations = operations,
                Err(fault) if ends_slice(&fault) => return Err(fault),
                Err(fault) => self.found.note(format!("event {eid} cannot be read: {fault}")),
            }
            event.uses = model.uses(eid);
            self.facts.traffic.borrow_mut().follow(&self.facts, &event);
            if let Some(note) = self.facts.unlisted.borrow_mut().follow(&event) {
                self.found.note(note);
            }
        }
        Ok(event)
    }
}

fn ends_slice(fault: &Fault) -> bool {
    matches!(fault.kind(), FaultKind::Cancelled | FaultKind::Driver)
}
