//! The words of a shader, each with those that it is made from.

use std::ops::{BitOr, BitOrAssign};

/// What a word has a part in. "Sure" means in every invocation, with no branch or choice on the way.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Reach(u8);

impl Reach {
    /// An output, a store or a branch.
    pub const USED: Self = Self(0b0001);
    pub const POSITION: Self = Self(0b0011);
    const SURE_SHIFT: u8 = 2;

    /// The same, in every invocation.
    pub fn surely(self) -> Self {
        Self(self.0 | self.0 << Self::SURE_SHIFT)
    }

    fn perhaps(self) -> Self {
        Self(self.0 & Self::POSITION.0)
    }

    fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn is_used(self) -> bool {
        self.has(Self::USED)
    }

    pub fn is_surely_used(self) -> bool {
        self.has(Self::USED.surely())
    }

    pub fn moves_position(self) -> bool {
        self.has(Self::POSITION)
    }

    pub fn surely_moves_position(self) -> bool {
        self.has(Self::POSITION.surely())
    }
}

impl BitOr for Reach {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Reach {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl FromIterator<Reach> for Reach {
    fn from_iter<I: IntoIterator<Item = Self>>(reaches: I) -> Self {
        reaches.into_iter().fold(Self::default(), BitOr::bitor)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct NodeId(u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Making {
    Zero,
    /// Of floats. It is zero if all its sources are.
    Sum,
    /// Of floats. It is zero if any source is.
    Product,
    /// It is one of its sources, and only running tells which.
    Choice,
    /// A word of a buffer. If it is indexed, `offset` is that for an index of 0.
    Load {
        resource: u32,
        offset: u32,
        is_indexed: bool,
    },
    /// The red, green or blue of a texture.
    Texel {
        resource: u32,
    },
    Other,
}

struct Node {
    making: Making,
    sources: Vec<NodeId>,
    reach: Reach,
    is_float_operand: bool,
    /// Some use of it is not as an integer.
    may_be_float: bool,
}

/// A word that is loaded from a buffer, and makes a difference.
pub struct Loaded {
    pub offset: u32,
    pub is_indexed: bool,
    pub reach: Reach,
    pub is_float_operand: bool,
    pub may_be_float: bool,
}

/// Only a choice has sources that come after it.
#[derive(Default)]
pub struct Graph {
    nodes: Vec<Node>,
    /// All that the position's x and y can end as, or the red, green and blue of a fragment.
    pub shown: Vec<NodeId>,
}

impl Graph {
    pub fn add(&mut self, making: Making, sources: Vec<NodeId>) -> NodeId {
        if matches!(making, Making::Sum | Making::Product) {
            sources.iter().for_each(|&source| self.node(source).is_float_operand = true);
        }
        self.nodes.push(Node {
            making,
            sources,
            reach: Reach::default(),
            is_float_operand: false,
            may_be_float: false,
        });
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub fn add_choice(&mut self, choice: NodeId, source: NodeId) {
        self.node(choice).sources.push(source);
    }

    pub fn mark(&mut self, node: NodeId, reach: Reach) {
        self.node(node).reach |= reach;
    }

    pub fn mark_as_float(&mut self, node: NodeId) {
        self.node(node).may_be_float = true;
    }

    pub fn spread(&mut self) {
        self.spread_reaches();
        self.spread_floats();
    }

    /// A choice that may be a float is among words that may be.
    fn spread_floats(&mut self) {
        let mut floats: Vec<_> = (0..self.nodes.len()).filter(|&index| self.nodes[index].may_be_float).collect();
        while let Some(index) = floats.pop() {
            if self.nodes[index].making == Making::Choice {
                for source in self.nodes[index].sources.clone() {
                    if !std::mem::replace(&mut self.node(source).may_be_float, true) {
                        floats.push(source.0 as usize);
                    }
                }
            }
        }
    }

    /// Passes each mark on to all that its node is made from. A reach can grow only four times, so this is linear.
    fn spread_reaches(&mut self) {
        let mut grown: Vec<_> = (0..self.nodes.len()).filter(|&index| self.nodes[index].reach.is_used()).collect();
        while let Some(index) = grown.pop() {
            let Node { making, reach, .. } = self.nodes[index];
            let passed = if making == Making::Choice { reach.perhaps() } else { reach };
            for place in 0..self.nodes[index].sources.len() {
                let source = self.nodes[index].sources[place];
                if !self.reach(source).has(passed) {
                    self.mark(source, passed);
                    grown.push(source.0 as usize);
                }
            }
        }
    }

    pub fn reach(&self, node: NodeId) -> Reach {
        self.nodes[node.0 as usize].reach
    }

    pub fn loads_from(&self, wanted: usize) -> impl Iterator<Item = Loaded> {
        self.nodes.iter().filter_map(move |&Node { making, reach, is_float_operand, may_be_float, .. }| match making {
            Making::Load { resource, offset, is_indexed } if resource as usize == wanted && reach.is_used() => {
                Some(Loaded { offset, is_indexed, reach, is_float_operand, may_be_float })
            }
            _ => None,
        })
    }

    /// Whether zeros from some loads and texels put every vertex at x = y = 0, or make every fragment black, whatever
    /// else the shader reads.
    pub fn collapses(&self, gives_zero: impl Fn(Making) -> bool) -> bool {
        let mut is_zero: Vec<bool> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let mut sources = node.sources.iter().map(|source| is_zero.get(source.0 as usize) == Some(&true));
            let zero = match node.making {
                Making::Zero => true,
                Making::Sum => sources.all(|zero| zero),
                Making::Product => sources.any(|zero| zero),
                Making::Load { .. } | Making::Texel { .. } => gives_zero(node.making),
                Making::Choice | Making::Other => false,
            };
            is_zero.push(zero);
        }
        !self.shown.is_empty() && self.shown.iter().all(|node| is_zero[node.0 as usize])
    }

    fn node(&mut self, node: NodeId) -> &mut Node {
        &mut self.nodes[node.0 as usize]
    }
}
