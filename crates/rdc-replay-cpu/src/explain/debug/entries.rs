//! The entries of a trace. Words that are read or written one at a time gather into one entry for each member.

use std::collections::BTreeMap;

use rdc_protocol::explain::{Entry, EntryKind, Lookup, Number};

use super::{
    members::{Member, Part, numbers},
    origins::Origin,
};

/// How many entries back, within a step, a word looks for the rest of its member.
const REACH: usize = 16;

#[derive(Default)]
pub struct Entries {
    drafts: Vec<Draft>,
    step: u32,
    /// The index of the step's first entry.
    first: usize,
}

struct Draft {
    entry: Entry,
    /// For one that gathers words: its member, and those words by their indices.
    gathered: Option<(Member, BTreeMap<u32, u32>)>,
}

/// One word that is read or written.
pub struct Word {
    pub kind: EntryKind,
    pub part: Part,
    pub bits: u32,
    pub site: Option<u32>,
}

impl Entries {
    pub fn count(&self) -> usize {
        self.drafts.len()
    }

    pub fn begin_step(&mut self, step: u32) {
        self.step = step;
        self.first = self.drafts.len();
    }

    pub fn is_step_empty(&self) -> bool {
        self.first == self.drafts.len()
    }

    pub fn get(&mut self, index: u32) -> &mut Entry {
        &mut self.drafts[index as usize].entry
    }

    pub fn add(&mut self, kind: EntryKind, name: String, value: Vec<Number>, from: &Origin, site: Option<u32>) -> u32 {
        let entry = Entry { step: self.step, kind, name, value, from: from.entries.to_vec(), site, lookup: None };
        self.drafts.push(Draft { entry, gathered: None });
        self.drafts.len() as u32 - 1
    }

    pub fn set_lookup(&mut self, index: u32, lookup: Lookup) {
        self.get(index).lookup = Some(Box::new(lookup));
    }

    pub fn add_word(&mut self, Word { kind, part, bits, site }: Word, from: &Origin) -> u32 {
        let is_write = matches!(kind, EntryKind::Output | EntryKind::Store);
        // An entry comes after all that it comes from.
        let earliest = self.first.max(from.entries.last().map_or(0, |&last| last as usize + 1));
        for (index, draft) in self.drafts.iter_mut().enumerate().skip(earliest).rev().take(REACH) {
            let is_own = |(member, _): &&mut (Member, _)| *member == part.member && draft.entry.kind == kind;
            let Some((_, words)) = draft.gathered.as_mut().filter(is_own) else { continue };
            if words.get(&part.index).is_some_and(|&held| is_write || held != bits) {
                break;
            }
            words.insert(part.index, bits);
            draft.entry.from.extend_from_slice(&from.entries);
            draft.entry.from.sort_unstable();
            draft.entry.from.dedup();
            draft.entry.site = site;
            return index as u32;
        }
        let index = self.add(kind, part.member.name.clone(), Vec::new(), from, site);
        self.drafts[index as usize].gathered = Some((part.member, [(part.index, bits)].into()));
        index
    }

    /// The step's last entry, if it is an output with this name and these words.
    pub fn same_output(&self, name: &str, words: &[u32]) -> Option<u32> {
        let Draft { entry, gathered } = self.drafts[self.first..].last()?;
        let (_, own) = gathered.as_ref().filter(|_| entry.kind == EntryKind::Output)?;
        let is_same =
            is_part_of(name, &entry.name) && own.len() == words.len() && own.values().all(|it| words.contains(it));
        is_same.then(|| self.drafts.len() as u32 - 1)
    }

    pub fn finish(self) -> Vec<Entry> {
        let finish = |Draft { mut entry, gathered }| {
            if let Some((member, words)) = gathered {
                let (indices, words): (Vec<_>, Vec<_>) = words.into_iter().unzip();
                entry.name = member.name_of(&indices);
                entry.value = numbers(member.scalar, &words);
            }
            entry
        };
        self.drafts.into_iter().map(finish).collect()
    }
}

/// Whether a name is that of a variable, or of some of its components.
pub fn is_part_of(name: &str, variable: &str) -> bool {
    name.strip_prefix(variable).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}
