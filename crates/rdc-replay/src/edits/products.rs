//! What was slow to make for an edit. Most edits of one list are in the next.

use std::rc::Rc;

use rdc_protocol::edits::{Change, Diagnostic, Edit};

use super::{Code, StandIn};

#[derive(Clone)]
pub enum Product {
    Code(Rc<Code>, Vec<Diagnostic>),
    StandIn(Rc<StandIn>),
}

#[derive(Default)]
pub struct Products(Vec<(Change, Product)>);

impl Products {
    pub fn keep_only_for(&mut self, edits: &[Edit]) {
        self.0.retain(|(change, _)| edits.iter().any(|edit| !edit.is_off && edit.change == *change));
    }

    pub fn get(&self, change: &Change) -> Option<Product> {
        self.0.iter().find(|(known, _)| known == change).map(|(_, product)| product.clone())
    }

    pub fn insert(&mut self, change: &Change, product: Product) {
        self.0.push((change.clone(), product));
    }

    /// The bytes of all stand-ins.
    pub fn image_bytes(&self) -> usize {
        self.0.iter().map(|(_, product)| product.image_bytes()).sum()
    }
}

impl Product {
    pub fn image_bytes(&self) -> usize {
        match self {
            Self::StandIn(stand_in) => stand_in.mips.iter().map(Vec::len).sum(),
            Self::Code(..) => 0,
        }
    }
}
