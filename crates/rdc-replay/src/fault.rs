//! Why a call is not replayed, or a request is not answered.

use std::fmt::Display;

use rdc_core::{Finding, ResourceId};

pub type Result<T, E = Fault> = std::result::Result<T, E>;

/// A message for the user, and a kind for the code that decides what the fault costs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    kind: FaultKind,
    message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// The capture is damaged, or breaks its API's rules.
    Invalid,
    /// The capture names an object that it never creates. That is ordinary where the frame does not use the object.
    Absent,
    /// It follows from an earlier fault, which the user has been told of.
    Consequence,
    /// The device or rdscope lacks something that the frame needs.
    Unsupported,
    /// The driver refused a call, ran out of memory or lost its device.
    Driver,
    /// The request names an event, an image or a counter that does not exist.
    BadRequest,
    /// The client no longer wants the answer.
    Cancelled,
}

impl Fault {
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// `noun` is the object's type, such as "buffer".
    pub fn absent(noun: &str, id: ResourceId) -> Self {
        Self::new(FaultKind::Absent, format!("the capture never creates {noun} {id}"))
    }

    pub fn consequence() -> Self {
        Self::new(FaultKind::Consequence, "a call that it depends on was left out")
    }

    pub fn cancelled() -> Self {
        Self::new(FaultKind::Cancelled, "cancelled")
    }

    pub fn kind(&self) -> FaultKind {
        self.kind
    }

    /// Puts what the fault is about before its message, as in "texture 12: it has no storage".
    pub fn about(self, subject: impl Display) -> Self {
        Self::new(self.kind, format!("{subject}: {}", self.message))
    }
}

impl From<Finding> for Fault {
    fn from(finding: Finding) -> Self {
        Self::new(FaultKind::Invalid, finding.to_string())
    }
}

impl From<rdc_core::Error> for Fault {
    fn from(error: rdc_core::Error) -> Self {
        Self::new(FaultKind::Invalid, error.to_string())
    }
}

/// A [`Fault`] of the named kind, with a formatted message: `fault!(Invalid, "it has no level {level}")`.
#[macro_export]
macro_rules! fault {
    ($kind:ident, $($message:tt)+) => {
        $crate::Fault::new($crate::FaultKind::$kind, format!($($message)+))
    };
}

/// Returns a [`Fault`] of the named kind unless the condition holds: `require!(size > 0, Invalid, "it is empty")`.
#[macro_export]
macro_rules! require {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        if !$condition {
            return Err($crate::fault!($kind, $($message)+));
        }
    };
}
