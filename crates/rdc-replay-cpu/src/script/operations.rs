//! What clears, copies and uploads touch.

use rdc_core::{
    ResourceId,
    contents::{Contents, Texture},
    state::{Blit, Bytes, ClearValue, Operation, TexelBox},
};

use super::{Touched, condition_place};

impl Touched<'_> {
    pub(super) fn operation(&mut self, operation: &Operation) {
        if let Operation::Write { source: Bytes::At(place), .. } | Operation::Upload { source: Bytes::At(place), .. } =
            operation
        {
            self.read_place(*place);
        }
        match operation {
            Operation::Write { target, size, .. } | Operation::Fill { target, size, .. } => {
                self.write_place(*target, *size);
            }
            Operation::Download { source, target, .. } => {
                self.read(source.resource);
                self.write_place(*target, 1);
            }
            Operation::Copy { source, target }
            | Operation::Resolve { source, target, .. }
            | Operation::Blit(Blit { source, target, .. }) => {
                self.read(source.resource);
                self.write(target.resource);
            }
            Operation::Upload { target, .. }
            | Operation::Overwrite { target, .. }
            | Operation::Clear { target, .. }
            | Operation::GenerateMips { base: target, .. } => self.write(target.resource),
            Operation::ClearBuffer { target, .. } => self.write(target.resource),
            Operation::Respecify { texture, .. } => self.write(*texture),
            Operation::BeginQuery { query, .. } => self.write_place(*query, 1),
            Operation::CopyQuery { query, target, width } => {
                self.read_place(*query);
                self.write_place(*target, (*width).into());
            }
            Operation::OnlyIf(condition) => self.read_place(condition_place(*condition)),
            Operation::Omitted { writes, .. } => writes.iter().for_each(|&resource| self.write(resource)),
            _ => {}
        }
    }
}

/// The textures of which one event's operations clear every texel and aspect.
pub fn cleared_textures(operations: &[Operation], contents: &Contents) -> Vec<ResourceId> {
    if operations.iter().any(|operation| matches!(operation, Operation::OnlyIf(_))) {
        return Vec::new();
    }
    let clears = || {
        operations.iter().filter_map(|operation| match operation {
            Operation::Clear { target, value } => Some((contents.texture(target.resource)?, target, value)),
            _ => None,
        })
    };
    let is_cleared = |texture: &Texture| {
        let whole = || clears().filter(|(it, target, _)| it.id == texture.id && covers(target, texture));
        let formats = || texture.format.into_iter().chain(texture.window_depth);
        let colour = whole().any(|(.., value)| matches!(value, ClearValue::Colour { write_mask: 0xF, .. }));
        let depth = whole().any(|(.., value)| matches!(value, ClearValue::Depth(_)));
        let stencil = whole().any(|(.., value)| matches!(value, ClearValue::Stencil { write_mask: 0xFF, .. }));
        formats().all(|it| (colour || !it.has_colour()) && (depth || !it.has_depth()) && (stencil || !it.has_stencil()))
    };
    // A clear of many rectangles is no clear of the whole, and would take quadratic time here.
    let mut cleared: Vec<_> = clears().filter(|(texture, target, _)| covers(target, texture)).map(|it| it.0).collect();
    cleared.sort_by_key(|texture| texture.id);
    cleared.dedup_by_key(|texture| texture.id);
    cleared.into_iter().filter(|texture| is_cleared(texture)).map(|texture| texture.id).collect()
}

pub fn covers(target: &TexelBox, texture: &Texture) -> bool {
    let size = [texture.width, texture.height, texture.slices(0)];
    let is_whole_mip = target.origin == [0; 3] && target.size.iter().zip(size).all(|(&cleared, all)| cleared >= all);
    is_whole_mip && target.mip == 0 && texture.mips == 1
}
