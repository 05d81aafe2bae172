//! Jobs that decode shaders.

use crate::prelude::*;

pub fn register(_registry: &mut Registry) {}
