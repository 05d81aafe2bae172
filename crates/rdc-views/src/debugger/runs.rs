//! Each time that a line ran, and the loops that this reveals.
//!
//! A trace says nothing of loops, and a line can be reached again without one: for its next statement, after a call,
//! in a statement of several lines, or for the test that ends a loop. A new turn begins only where the line after it
//! repeats too, or where one line makes the same value again.
//!
//! A call's runs form a tree. Each hangs from the run before it, but a loop's turns all hang from the run before the
//! loop, and what follows the loop hangs from its last turn.

use std::{
    collections::{BTreeMap, BTreeSet},
    iter::successors,
};

use rdc_protocol::explain::{Step, Trace};

use super::{
    Line,
    calls::{Call, Calls},
};

pub struct Run {
    pub line: Line,
    /// In order. There is at least one.
    pub steps: Vec<u32>,
    /// The calls that it made.
    pub calls: Vec<usize>,
    parent: Option<usize>,
    last_child: Option<usize>,
    /// The line's run before this one, in the same call.
    repeats: Option<usize>,
    /// The loop of which it begins a turn.
    begins: Option<usize>,
    /// The loop whose next turn follows it.
    ends: Option<usize>,
}

/// The runs that begin a loop's first and last turns.
#[derive(Clone, Copy)]
struct Loop {
    first: usize,
    last: usize,
}

/// The steps that a call takes on a line before it goes to another, or round a loop within that line.
struct Visit {
    line: Line,
    steps: Vec<u32>,
    /// It makes a value that the visit before it made.
    is_repeat: bool,
}

/// `sites` has those of each step's entries.
fn visits(call: &Call, steps: &[Step], sites: &[Vec<u32>]) -> Vec<Visit> {
    let mut visits: Vec<Visit> = Vec::new();
    let mut made = BTreeSet::new();
    for &step in &call.steps {
        let (line, sites) = (Line::from(steps[step as usize]), &sites[step as usize]);
        let is_repeat = sites.iter().any(|site| made.contains(site));
        match visits.last_mut().filter(|visit| visit.line == line) {
            Some(visit) if !is_repeat => visit.steps.push(step),
            same_line => {
                let is_repeat = same_line.is_some();
                visits.push(Visit { line, steps: vec![step], is_repeat });
                made.clear();
            }
        }
        made.extend(sites.iter().copied());
    }
    visits
}

#[derive(Default)]
pub struct Runs {
    /// Those of one call are together, and in order.
    pub all: Vec<Run>,
    /// For each step, an index of `all`.
    pub of_step: Vec<usize>,
    /// In order.
    pub by_line: BTreeMap<Line, Vec<usize>>,
    loops: Vec<Loop>,
}

impl Runs {
    pub fn of(Trace { steps, entries, .. }: &Trace, calls: &Calls) -> Self {
        let mut sites = vec![Vec::new(); steps.len()];
        entries.iter().for_each(|entry| sites[entry.step as usize].extend(entry.site));
        let mut runs = Self { of_step: vec![0; steps.len()], ..Self::default() };
        calls.all.iter().for_each(|call| runs.add_call(visits(call, steps, &sites)));
        for (index, run) in runs.all.iter().enumerate() {
            run.steps.iter().for_each(|&step| runs.of_step[step as usize] = index);
            runs.by_line.entry(run.line).or_default().push(index);
        }
        runs.by_line.values_mut().for_each(|of_line| of_line.sort_by_key(|&run| runs.all[run].steps[0]));
        for (index, call) in calls.all.iter().enumerate() {
            if let Some(caller) = call.caller {
                runs.all[runs.of_step[caller as usize]].calls.push(index);
            }
        }
        runs
    }

    fn add_call(&mut self, visits: Vec<Visit>) {
        let mut visits = visits.into_iter().peekable();
        // From the tree's root to the latest run. No line is on it twice.
        let mut path: Vec<usize> = Vec::new();
        let mut latest = BTreeMap::new();
        while let Some(Visit { line, steps, is_repeat }) = visits.next() {
            let place_of = |line| path.binary_search(latest.get(&line)?).ok();
            let next_place = visits.peek().and_then(|next| place_of(next.line));
            let begins = match place_of(line) {
                None => None,
                Some(place) if is_repeat || next_place >= Some(place) => Some(self.end_turn(&path.split_off(place))),
                Some(place) => {
                    self.all[path[place]].steps.extend(steps);
                    continue;
                }
            };
            let (index, parent) = (self.all.len(), path.last().copied());
            if let Some(parent) = parent {
                self.all[parent].last_child = Some(index);
            }
            path.push(index);
            self.all.push(Run {
                line,
                steps,
                calls: Vec::new(),
                parent,
                last_child: None,
                repeats: latest.insert(line, index),
                begins,
                ends: None,
            });
        }
    }

    /// Gives the turn's loop, whose next turn begins with the next run.
    fn end_turn(&mut self, turn: &[usize]) -> usize {
        let (first, next) = (turn[0], self.all.len());
        let index = *self.all[first].begins.get_or_insert_with(|| {
            self.loops.push(Loop { first, last: next });
            self.loops.len() - 1
        });
        self.loops[index].last = next;
        self.all[turn[turn.len() - 1]].ends = Some(index);
        index
    }

    /// The runs of one call that go with `run`: its own turn of the loops around it, and the last turn of any other.
    pub fn through(&self, run: usize) -> Vec<usize> {
        let onwards = |run| successors(Some(run), |&run: &usize| self.all[run].last_child).collect::<Vec<_>>();
        let mut runs: Vec<_> = successors(self.all[run].parent, |&run| self.all[run].parent).collect();
        let mut rest = onwards(run);
        runs.extend(&rest);
        while let Some(Loop { first, last }) = rest.last().and_then(|&run| Some(self.loops[self.all[run].ends?])) {
            rest = onwards(last);
            let in_loop = rest.iter().map(|&run| &self.all[run]).filter(|run| run.repeats >= Some(first));
            let exit = in_loop.filter_map(|run| run.steps.last()).max();
            runs.extend(rest.iter().filter(|&&run| self.all[run].steps.first() > exit));
        }
        runs
    }
}
