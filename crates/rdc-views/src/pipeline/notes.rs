//! What a report cannot show, and why.

use rdc_core::state::{Omission, State};

pub fn of(state: &State) -> Vec<String> {
    let unread = |fault| format!("An earlier call could not be read, so what it set is missing here: {fault}.");
    let mut notes: Vec<_> = state.faults.iter().map(unread).collect();
    notes.extend(state.omissions.iter().map(|&omission| omitted(omission).to_owned()));
    if !state.arrays.is_empty() {
        notes.push("Not every descriptor is listed. Only the GPU knows which ones a bindless shader reads.".into());
    }
    if state.programs.iter().any(|program| !program.is_described) {
        notes.push("The capture does not say which units this program reads, so everything bound is listed.".into());
    }
    notes
}

fn omitted(omission: Omission) -> &'static str {
    match omission {
        Omission::DescriptorBuffers => {
            "The descriptors are in buffers, whose bytes only the capturing driver understands, so they are not listed."
        }
        Omission::LegacyRasterisation => {
            "An alpha test, a stipple, or smoothing of points or polygons is on, and is not shown."
        }
        Omission::RayTracing => "The shaders and tables of a ray tracing pipeline are not listed.",
        Omission::ShadingRate => "A variable shading rate applies, and is not shown.",
        Omission::YcbcrConversion => "A sampler converts YCbCr, which is not shown.",
        Omission::IndirectBindings => {
            "The indirect arguments change bindings, and only the GPU knows them. Those shown are from before the call."
        }
        Omission::RootSignature => "The capture does not hold the root signature, so the bindings are not known.",
        Omission::RemappedAttachments => "The shader's input attachments are renumbered, which is not shown.",
        _ => "The pipeline uses a feature that is not shown.",
    }
}
