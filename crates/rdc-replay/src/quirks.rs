//! Where a driver departs from its specification, and replay works round it.
//!
//! A quirk holds for every version of its driver: each was seen in one version, and no fix is known.

/// A driver that has a quirk. A device can be several: llvmpipe is one of Mesa's GL drivers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// Any of Mesa's GL drivers, which share one front end.
    MesaGl,
    /// Mesa's software driver for GL.
    Llvmpipe,
    /// Mesa's software driver for Vulkan.
    Lavapipe,
    /// Google's software driver for Vulkan.
    SwiftShader,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quirk {
    /// Every indirect draw takes its count from the bound parameter buffer, also a draw that has no count buffer.
    ParameterBufferLimitsEveryDraw,
    /// A direct multi-draw is dropped whole if its first draw is empty.
    EmptyFirstDrawDropsMultiDraw,
    /// Vertices are fetched at signed 32-bit offsets, and the driver crashes past them.
    SignedVertexOffsets,
    /// Every indirect draw takes its count from the last count buffer that any draw was given.
    StaleCountBuffer,
    /// A pipeline's stencil state is lost if it says that the test is off, even where a command turns the test on.
    DisabledStencilStateIsLost,
    /// A draw walks all the descriptors that a layout allows, past the end of a set whose variable count is smaller.
    VariableCountIsOverrun,
}

struct Entry {
    quirk: Quirk,
    driver: Driver,
}

const TABLE: &[Entry] = &[
    // Seen in Mesa 22.3.
    Entry { quirk: Quirk::ParameterBufferLimitsEveryDraw, driver: Driver::MesaGl },
    Entry { quirk: Quirk::EmptyFirstDrawDropsMultiDraw, driver: Driver::Llvmpipe },
    Entry { quirk: Quirk::SignedVertexOffsets, driver: Driver::Llvmpipe },
    // Seen in Mesa 26.2.
    Entry { quirk: Quirk::StaleCountBuffer, driver: Driver::Lavapipe },
    // Seen in the one that comes with Chromium 156.
    Entry { quirk: Quirk::DisabledStencilStateIsLost, driver: Driver::SwiftShader },
    Entry { quirk: Quirk::VariableCountIsOverrun, driver: Driver::SwiftShader },
];

/// The quirks of one device.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Quirks(Vec<Quirk>);

impl Quirks {
    /// `is_driver` says whether the device runs on a driver. Each back end asks its API that in its own way.
    pub fn of(is_driver: impl Fn(Driver) -> bool) -> Self {
        Self(TABLE.iter().filter(|entry| is_driver(entry.driver)).map(|entry| entry.quirk).collect())
    }

    pub fn has(&self, quirk: Quirk) -> bool {
        self.0.contains(&quirk)
    }
}
