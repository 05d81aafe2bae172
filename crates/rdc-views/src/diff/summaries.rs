//! What changed between two frames of which only summaries are known, such as a saved report and a new capture's.

use std::{collections::HashMap, ops::Range};

use super::{Change, ChangeKind, Detail, Diff, Place, Total, align::sequence_diff, totals};
use crate::share::{Row, Summary, counted};

const NOT_HELD: &str = "A report holds totals, markers, and the actions' names and sizes. Shaders, state, constants, \
    contents, other calls, problems, counters and pictures were not compared.";

/// The frames are the same if all that both summaries hold is equal.
pub fn compare_summaries(summaries: [&Summary; 2]) -> Diff {
    let lacks_names = summaries.iter().any(|summary| summary.left_out.names);
    let alike = |summary: &Summary| if lacks_names { summary.clone().without_names() } else { summary.clone() };
    let [a, b] = summaries.map(|summary| alike(summary).for_report());

    let mut diff = Diff { totals: totals::of_summaries([&a, &b]), notes: vec![NOT_HELD.into()], ..Diff::default() };
    if [&a, &b].iter().any(|summary| summary.left_out.actions > 0 || summary.left_out.markers > 0) {
        diff.notes.push("A summary lacks some actions or markers, so only the totals were compared.".into());
    } else {
        diff.changes = Changes::between([&a.tree, &b.tree]);
        diff.notes.extend(lacks_names.then(|| "A summary has no names, so those of markers were not compared.".into()));
    }
    let facts = differing_facts(&a, &b);
    diff.same = facts.is_empty() && diff.changes.is_empty() && diff.totals.iter().all(|Total { a, b, .. }| a == b);
    diff.notes.extend(facts);
    diff
}

fn differing_facts(a: &Summary, b: &Summary) -> Vec<String> {
    let size = |it: &Summary| it.back_buffer.map_or("none".into(), |[width, height]| format!("{width} × {height}"));
    let facts = [("API", a.api.clone(), b.api.clone()), ("back buffer", size(a), size(b))];
    let differing = facts.into_iter().filter(|(_, a, b)| a != b);
    differing.map(|(fact, a, b)| format!("The {fact} differs: {a} in A, and {b} in B.")).collect()
}

/// A row's name without its size, and that size if it has one: `glDrawArrays` and `4 × 3`.
fn call_and_size(row: &Row) -> (&str, Option<&str>) {
    match row.name.strip_suffix(')').and_then(|name| name.split_once(" (")) {
        Some((call, size)) if !row.is_marker => (call, Some(size)),
        _ => (&row.name, None),
    }
}

/// The index of the region around each row.
fn parents(tree: &[Row]) -> Vec<Option<usize>> {
    let mut open: Vec<usize> = Vec::new();
    let parent = |(index, row): (usize, &Row)| {
        while open.pop_if(|last| tree[*last].depth >= row.depth).is_some() {}
        let parent = open.last().copied();
        open.push(index);
        parent
    };
    tree.iter().enumerate().map(parent).collect()
}

/// The rows of A and of B that stand in each other's place.
fn differing_spans(trees: [&[Row]; 2]) -> Vec<[Range<usize>; 2]> {
    let [a, b] = trees.map(|tree| tree.iter().map(|row| (row.is_marker, &row.name)));
    let mut spans: Vec<[Range<usize>; 2]> = Vec::new();
    for hunk in sequence_diff(a, b).hunks() {
        let [in_a, in_b] = [hunk.before, hunk.after].map(|rows| rows.start as usize..rows.end as usize);
        // Among equal rows, one that changed can be taken for one that was added, and another that was removed.
        let is_one_change = |[last_a, last_b]: &mut [Range<usize>; 2]| {
            let between = &trees[0][last_a.end..in_a.start];
            last_a.len() != last_b.len()
                && last_a.len() + in_a.len() == last_b.len() + in_b.len()
                && between.windows(2).all(|pair| pair[0].name == pair[1].name)
        };
        let span = match spans.pop_if(is_one_change) {
            Some([last_a, last_b]) => [last_a.start..in_a.end, last_b.start..in_b.end],
            None => [in_a, in_b],
        };
        spans.push(span);
    }
    spans
}

struct Changes<'a> {
    trees: [&'a [Row]; 2],
    parents: [Vec<Option<usize>>; 2],
    all: Vec<Change>,
    /// The change that gathers what happened to the rows of one name.
    index: HashMap<(ChangeKind, &'static str, &'a str), usize>,
}

impl<'a> Changes<'a> {
    fn between(trees: [&'a [Row]; 2]) -> Vec<Change> {
        let mut changes = Self { trees, parents: trees.map(parents), all: Vec::new(), index: HashMap::new() };
        for [in_a, in_b] in differing_spans(trees) {
            changes.pair_by_call(in_a, in_b);
        }
        changes.all.sort_by_key(|change| change.kind);
        changes.all
    }

    /// Among rows that differ, those of one call have only changed their size.
    fn pair_by_call(&mut self, in_a: Range<usize>, in_b: Range<usize>) {
        let call = |row: &'a Row| (row.is_marker, call_and_size(row).0);
        let diff =
            sequence_diff(self.trees[0][in_a.clone()].iter().map(call), self.trees[1][in_b.clone()].iter().map(call));
        let (removed, kept_a): (Vec<_>, Vec<_>) = in_a.zip(0..).partition(|(_, nth)| diff.is_removed(*nth));
        let (added, kept_b): (Vec<_>, Vec<_>) = in_b.zip(0..).partition(|(_, nth)| diff.is_added(*nth));
        for (row, _) in removed {
            self.add(ChangeKind::Removed, "removed", [Some(row), None]);
        }
        for (row, _) in added {
            self.add(ChangeKind::Added, "added", [None, Some(row)]);
        }
        for ((a, _), (b, _)) in kept_a.into_iter().zip(kept_b) {
            // A size that only the GPU knows is missing from a summary that was made without replay.
            if let [Some(old), Some(new)] = self.sizes([Some(a), Some(b)])
                && old != new
            {
                self.add(ChangeKind::Arguments, "changed arguments", [Some(a), Some(b)]);
            }
        }
    }

    fn sizes(&self, rows: [Option<usize>; 2]) -> [Option<String>; 2] {
        [0, 1].map(|side| call_and_size(&self.trees[side][rows[side]?]).1.map(String::from))
    }

    fn add(&mut self, kind: ChangeKind, verb: &'static str, rows: [Option<usize>; 2]) {
        let side = usize::from(rows[1].is_some());
        let Some(index) = rows[side] else { return };
        let row = &self.trees[side][index];
        let kind = if row.is_marker { ChangeKind::Markers } else { kind };
        let name = call_and_size(row).0;
        let [a, b] = self.sizes(rows);

        let at = *self.index.entry((kind, verb, name)).or_insert(self.all.len());
        if at == self.all.len() {
            let size = Detail { name: "size".into(), a: a.clone(), b: b.clone(), ..Detail::default() };
            self.all.push(Change {
                kind,
                summary: String::new(),
                affects_picture: !row.is_marker,
                events: Vec::new(),
                name: name.into(),
                markers: self.markers(side, index),
                details: Vec::from_iter((a.is_some() || b.is_some()).then_some(size)),
            });
        }
        let change = &mut self.all[at];
        if let Some(first) = change.details.first_mut() {
            first.varies |= first.a != a || first.b != b;
        }
        let [a, b] = [0, 1].map(|side| rows[side].map(|index| self.trees[side][index].eid));
        change.events.push(Place { a, b });
        let (one, many) = if row.is_marker { ("marker", "markers") } else { ("action", "actions") };
        change.summary = format!("{} {verb}", counted(change.events.len(), one, many));
    }

    /// The names of the regions around a row, outermost first.
    fn markers(&self, side: usize, index: usize) -> Vec<String> {
        let parents = &self.parents[side];
        let around = std::iter::successors(parents[index], |&region| parents[region]);
        let mut names: Vec<_> = around.map(|region| self.trees[side][region].label().to_owned()).collect();
        names.reverse();
        names
    }
}
