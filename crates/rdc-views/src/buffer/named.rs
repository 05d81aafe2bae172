//! The buffers that a call names itself, and that its state therefore lacks.

use rdc_core::{
    Api,
    contents::Contents,
    state::{Access, Region, Role},
};

use super::Bound;

const DRAW: &str = "uint vertex_count;\nuint instance_count;\nuint first_vertex;\nuint first_instance;";
const INDEXED_DRAW: &str =
    "uint index_count;\nuint instance_count;\nuint first_index;\nint vertex_offset;\nuint first_instance;";

/// The arguments and the count of an indirect call, among the `accesses` of its event.
pub fn arguments(api: Api, contents: &Contents, accesses: &[Access]) -> Vec<Bound> {
    let argument = |access: &Access| {
        let whole = contents.buffer(access.resource)?.size;
        let (offset, size) =
            if let Region::Bytes { offset, size } = access.region { (offset, size) } else { (0, whole) };
        // The size tells one command's kind. D3D12's commands are whatever their signature makes them.
        let layout = match size {
            4 => "uint count;",
            _ if api == Api::D3d12 => "uint word;",
            12 => "uint3 groups;",
            16 => DRAW,
            20 => INDEXED_DRAW,
            _ => "uint word;",
        };
        let role = if size == 4 { "indirect count" } else { Role::Arguments.name() };
        Some(Bound { buffer: access.resource, role: role.into(), offset, layout: layout.into() })
    };
    accesses.iter().filter(|access| access.role == Role::Arguments).filter_map(argument).collect()
}

/// The buffers that an event copies, fills or uploads, each once in a role. Such a call declares no layout.
pub fn transfers(contents: &Contents, accesses: &[Access]) -> Vec<Bound> {
    let is_transfer = |role| matches!(role, Role::CopySource | Role::CopyDestination | Role::Clear | Role::Upload);
    let named = accesses.iter().filter(|access| is_transfer(access.role) && contents.buffer(access.resource).is_some());
    let mut uses: Vec<_> = named.map(|access| (access.role, access.resource)).collect();
    uses.sort_unstable();
    uses.dedup();
    let bound =
        |(role, buffer): (Role, _)| Bound { buffer, role: role.name().into(), offset: 0, layout: String::new() };
    uses.into_iter().map(bound).collect()
}
