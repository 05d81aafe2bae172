//! The numbers of an invocation that the user can type.

use rdc_protocol::explain::Invocation::{self, Fragment, Thread, Vertex};

#[derive(Clone, Copy)]
pub enum Field {
    X,
    Y,
    Z,
    Primitive,
    Sample,
    Vertex,
    Instance,
}

impl Field {
    pub fn label(self) -> &'static str {
        match self {
            Self::X => "X",
            Self::Y => "Y",
            Self::Z => "Z",
            Self::Primitive => "Primitive",
            Self::Sample => "Sample",
            Self::Vertex => "Vertex",
            Self::Instance => "Instance",
        }
    }

    /// `None` if it is left to the device.
    pub fn get(self, invocation: Invocation) -> Option<u32> {
        match (self, invocation) {
            (Self::X, Fragment { pixel: [number, _], .. } | Thread([number, ..]))
            | (Self::Y, Fragment { pixel: [_, number], .. } | Thread([_, number, _]))
            | (Self::Z, Thread([.., number]))
            | (Self::Vertex, Vertex { vertex: number, .. })
            | (Self::Instance, Vertex { instance: number, .. }) => Some(number),
            (Self::Primitive, Fragment { primitive, .. }) => primitive,
            (Self::Sample, Fragment { sample, .. }) => sample,
            _ => None,
        }
    }

    pub fn set(self, mut invocation: Invocation, typed: u32) -> Invocation {
        // Another pixel has other fragments.
        if let (Self::X | Self::Y, Fragment { primitive, instance, .. }) = (self, &mut invocation) {
            *primitive = None;
            *instance = None;
        }
        match (self, &mut invocation) {
            (Self::X, Fragment { pixel: [number, _], .. } | Thread([number, ..]))
            | (Self::Y, Fragment { pixel: [_, number], .. } | Thread([_, number, _]))
            | (Self::Z, Thread([.., number]))
            | (Self::Vertex, Vertex { vertex: number, .. })
            | (Self::Instance, Vertex { instance: number, .. }) => *number = typed,
            (Self::Primitive, Fragment { primitive, .. }) => *primitive = Some(typed),
            (Self::Sample, Fragment { sample, .. }) => *sample = Some(typed),
            _ => {}
        }
        invocation
    }
}
