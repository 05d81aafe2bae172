//! The clears, copies and uploads of its calls.

use alloc::vec::Vec;

use super::D3d12;
use crate::{
    Finding,
    state::{Operation, operations::Operates, usage::Site},
};

impl Operates for D3d12 {
    fn operate(&self, _site: &Site, _out: &mut Vec<Operation>) -> Result<(), Finding> {
        Ok(())
    }
}
