//! The clears, copies and uploads of its calls.

use alloc::vec::Vec;

use super::Vulkan;
use crate::{
    Finding,
    state::{Operation, operations::Operates, usage::Site},
};

impl Operates for Vulkan {
    fn operate(&self, _site: &Site, _out: &mut Vec<Operation>) -> Result<(), Finding> {
        Ok(())
    }
}
