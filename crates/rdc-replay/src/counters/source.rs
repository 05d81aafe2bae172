//! Where a counter's values come from, which decides the passes that can measure it.

use super::{
    builtin::Builtin,
    host::{Gauge, Host},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    GpuTime,
    /// Read at each draw and dispatch, and added up for whatever holds them.
    Count,
    Vendor,
    Host(Host),
}

impl Source {
    pub fn of(key: &str) -> Self {
        match Builtin::from_key(key) {
            Some(builtin) if builtin.is_time() => Self::GpuTime,
            Some(_) => Self::Count,
            None => Host::from_key(key).map_or(Self::Vendor, Self::Host),
        }
    }

    pub fn is_memory(self) -> bool {
        matches!(self, Self::Host(Host::Watched(Gauge::Resident | Gauge::Virtual, _)))
    }

    pub fn is_time(self) -> bool {
        matches!(self, Self::GpuTime | Self::Host(Host::Watched(Gauge::Clock, _)))
    }
}
