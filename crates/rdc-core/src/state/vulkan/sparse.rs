//! A sparse array whose clones share all that they have in common. It is a tree, and a write copies one path of it.

use alloc::{rc::Rc, vec, vec::Vec};
use core::ops::Range;

/// Each level of the tree takes so many bits of an index.
const BITS: u32 = 6;

#[derive(Clone)]
pub struct SparseArray<T> {
    root: Option<Rc<Node<T>>>,
    /// The levels above the leaves.
    height: u32,
}

/// A node's last entry is never `None`, and an empty node is removed, so that a search meets only what is held.
#[derive(Clone)]
enum Node<T> {
    Leaf(Vec<Option<T>>),
    Branch(Vec<Option<Rc<Self>>>),
}

impl<T> Default for SparseArray<T> {
    fn default() -> Self {
        Self { root: None, height: 0 }
    }
}

impl<T: Clone> SparseArray<T> {
    /// Sets or clears an element, and gives what it held.
    pub fn replace(&mut self, index: u64, value: Option<T>) -> Option<T> {
        while !self.reaches(index) {
            value.as_ref()?;
            self.root = self.root.take().map(|root| Rc::new(Node::Branch(vec![Some(root)])));
            self.height += 1;
        }
        Node::replace(&mut self.root, self.height, index, value)
    }

    /// The elements that hold something, in order.
    pub fn range(&self, range: Range<u64>) -> impl Iterator<Item = (u64, &T)> {
        let first_from = |index| self.root.as_ref().filter(|_| self.reaches(index))?.first_from(self.height, index);
        let all = core::iter::successors(first_from(range.start), move |(index, _)| first_from(index.checked_add(1)?));
        all.take_while(move |(index, _)| *index < range.end)
    }

    /// The bytes that no clone shares.
    pub fn weight(&self) -> usize {
        self.root.as_ref().map_or(0, Node::weight)
    }

    fn reaches(&self, index: u64) -> bool {
        index.checked_shr(BITS * (self.height + 1)).unwrap_or(0) == 0
    }
}

/// Which entry of a node at `height` leads to `index`.
fn digit(index: u64, height: u32) -> usize {
    (index >> (BITS * height)) as usize % (1 << BITS)
}

impl<T: Clone> Node<T> {
    fn replace(link: &mut Option<Rc<Self>>, height: u32, index: u64, value: Option<T>) -> Option<T> {
        if link.is_none() && value.is_none() {
            return None;
        }
        let empty = || Rc::new(if height == 0 { Self::Leaf(Vec::new()) } else { Self::Branch(Vec::new()) });
        let node = Rc::make_mut(link.get_or_insert_with(empty));
        let digit = digit(index, height);
        let old = match node {
            Self::Leaf(values) => edit(values, digit, |entry| core::mem::replace(entry, value)),
            Self::Branch(links) => edit(links, digit, |link| Self::replace(link, height - 1, index, value)),
        };
        let is_empty = match node {
            Self::Leaf(values) => values.is_empty(),
            Self::Branch(links) => links.is_empty(),
        };
        link.take_if(|_| is_empty);
        old
    }

    /// The first element at `index` or later. `index` is within this node.
    fn first_from(&self, height: u32, index: u64) -> Option<(u64, &T)> {
        let first = digit(index, height);
        let shift = BITS * height;
        let start_of = |digit: usize| index.max(((index >> shift) + (digit - first) as u64) << shift);
        match self {
            Self::Leaf(values) => {
                (first..values.len()).find_map(|digit| Some((start_of(digit), values[digit].as_ref()?)))
            }
            Self::Branch(links) => {
                (first..links.len()).find_map(|digit| links[digit].as_ref()?.first_from(height - 1, start_of(digit)))
            }
        }
    }

    fn weight(node: &Rc<Self>) -> usize {
        match &**node {
            _ if Rc::strong_count(node) > 1 => 0,
            Self::Leaf(values) => size_of_val(&values[..]),
            Self::Branch(links) => size_of_val(&links[..]) + links.iter().flatten().map(Self::weight).sum::<usize>(),
        }
    }
}

/// Changes one entry, and leaves no `None` at the end.
fn edit<T, R>(entries: &mut Vec<Option<T>>, digit: usize, change: impl FnOnce(&mut Option<T>) -> R) -> R {
    entries.resize_with(entries.len().max(digit + 1), || None);
    let outcome = change(&mut entries[digit]);
    while entries.pop_if(|entry| entry.is_none()).is_some() {}
    outcome
}

#[cfg(test)]
mod tests {
    use alloc::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    fn index() -> impl Strategy<Value = u64> {
        prop_oneof![0..8_u64, 60..70_u64, 4090..4100_u64, any::<u64>()]
    }

    proptest! {
        #[test]
        fn it_holds_what_a_map_would(edits in prop::collection::vec((index(), any::<Option<u8>>()), 0..80), start in index()) {
            let mut array = SparseArray::default();
            let mut map = BTreeMap::new();
            let mut versions = Vec::new();
            for (index, value) in edits {
                let old = if let Some(value) = value { map.insert(index, value) } else { map.remove(&index) };
                prop_assert_eq!(array.replace(index, value), old);
                versions.push((array.clone(), map.clone()));
            }
            for (array, map) in versions {
                prop_assert!(array.range(start..u64::MAX).eq(map.range(start..u64::MAX).map(|(&index, it)| (index, it))));
            }
        }
    }

    #[test]
    fn a_write_copies_little_of_a_shared_array() {
        let mut array = SparseArray::default();
        (0..100_000).for_each(|index| _ = array.replace(index, Some(index)));
        assert!(array.weight() > 1_600_000);
        let _earlier = array.clone();
        array.replace(70_000, Some(1));
        assert!(array.weight() < 2048);
    }
}
