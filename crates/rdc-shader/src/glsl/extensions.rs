//! The macros that a driver defines for its extensions. A capture does not list them, so each one is an assumption.

use std::collections::BTreeMap;

#[derive(Clone, PartialEq)]
pub struct Assumption {
    pub name: String,
    pub is_defined: bool,
}

/// What one reading of a source takes the driver to have.
#[derive(Default)]
pub struct Extensions {
    known: BTreeMap<String, bool>,
    /// In the order in which the source tests them.
    pub assumptions: Vec<Assumption>,
    /// Whether the source would not have compiled on such a driver.
    pub is_impossible: bool,
    pub is_vulkan: bool,
}

impl Extensions {
    pub fn assuming(assumptions: Vec<Assumption>) -> Self {
        let known = assumptions.iter().map(|it| (it.name.clone(), it.is_defined)).collect();
        Self { known, assumptions, ..Self::default() }
    }

    pub fn of_vulkan() -> Self {
        Self { is_vulkan: true, ..Self::default() }
    }

    /// False for a name that is no extension's. One that has not come up before is assumed to be there if it is Khronos's.
    pub fn is_defined(&mut self, name: &str, is_es: bool) -> bool {
        let Some(vendor) = vendor(name) else { return false };
        *self.known.entry(name.into()).or_insert_with(|| {
            let is_defined = ["KHR", "EXT", if is_es { "OES" } else { "ARB" }].contains(&vendor);
            self.assumptions.push(Assumption { name: name.into(), is_defined });
            is_defined
        })
    }

    /// Takes `#extension NAME : require`, which fails on a driver that lacks it.
    pub fn require(&mut self, name: &str) {
        let is_defined = *self.known.entry(name.into()).or_insert(true);
        self.is_impossible |= !is_defined;
    }
}

/// The `ARB` of `GL_ARB_texture_gather`.
fn vendor(name: &str) -> Option<&str> {
    let (vendor, _) = name.strip_prefix("GL_")?.split_once('_')?;
    vendor.chars().all(|letter| !letter.is_ascii_lowercase()).then_some(vendor)
}
