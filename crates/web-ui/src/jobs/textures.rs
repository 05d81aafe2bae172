//! Jobs that decode textures.

use crate::prelude::*;

pub fn register(_registry: &mut Registry) {}
