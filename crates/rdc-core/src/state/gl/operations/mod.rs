//! The clears, copies and uploads of its calls.

use alloc::vec::Vec;

use super::Gl;
use crate::{
    Finding,
    state::{Operation, operations::Operates, usage::Site},
};

impl Operates for Gl {
    fn operate(&self, _site: &Site, _out: &mut Vec<Operation>) -> Result<(), Finding> {
        Ok(())
    }
}
