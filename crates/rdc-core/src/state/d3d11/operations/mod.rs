//! The clears, copies and uploads of its calls.

use alloc::vec::Vec;

use super::D3d11;
use crate::{
    Finding,
    state::{Operation, operations::Operates, usage::Site},
};

impl Operates for D3d11 {
    fn operate(&self, _site: &Site, _out: &mut Vec<Operation>) -> Result<(), Finding> {
        Ok(())
    }
}
