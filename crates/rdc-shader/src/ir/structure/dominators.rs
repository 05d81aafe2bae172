//! A dominator tree that grows by its leaves, and finds common ancestors in logarithmic time.

#[derive(Clone, Copy, Default)]
struct Link {
    parent: usize,
    /// A further ancestor. The lengths of these leaps are the digits of skew binary numbers.
    leap: usize,
    depth: usize,
}

/// Block 0 is its root.
pub struct Dominators {
    links: Vec<Link>,
}

impl Dominators {
    pub fn new(blocks: usize) -> Self {
        Self { links: vec![Link::default(); blocks] }
    }

    /// `parent` must be in the tree already.
    pub fn add(&mut self, block: usize, parent: usize) {
        let near = self.links[parent];
        let middle = self.links[near.leap];
        let far = self.links[middle.leap];
        let leap = if near.depth - middle.depth == middle.depth - far.depth { middle.leap } else { parent };
        self.links[block] = Link { parent, leap, depth: near.depth + 1 };
    }

    pub fn parent(&self, block: usize) -> usize {
        self.links[block].parent
    }

    /// The nearest block that dominates both.
    pub fn common(&self, first: usize, second: usize) -> usize {
        let depth = self.links[first].depth.min(self.links[second].depth);
        let mut first = self.ancestor_at(first, depth);
        let mut second = self.ancestor_at(second, depth);
        while first != second {
            let [one, other] = [self.links[first], self.links[second]];
            [first, second] = if one.leap == other.leap { [one.parent, other.parent] } else { [one.leap, other.leap] };
        }
        first
    }

    fn ancestor_at(&self, mut block: usize, depth: usize) -> usize {
        while self.links[block].depth > depth {
            let Link { parent, leap, .. } = self.links[block];
            block = if self.links[leap].depth >= depth { leap } else { parent };
        }
        block
    }
}
