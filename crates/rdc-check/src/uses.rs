//! What the rules that follow a resource through the frame have in common.

use std::collections::HashSet;

use rdc_core::{
    Api, ResourceId,
    contents::{Contents, Texture},
    state::{Access, Aspects, Attachment, ClearValue, Images, Operation, Region, Role},
    system::CAPTURE_END,
};

use crate::{Event, context::Facts};

/// The last version of Vulkan's captures that has no chunk for a present. The end of the capture stands for it.
const LAST_WITH_NO_PRESENT: u64 = 0x10;

/// The resources that have had uses which no event lists: through long arrays, addresses or bundles.
pub struct Unlisted {
    resources: HashSet<ResourceId>,
    /// Some work has had bindings that are not known at all.
    is_any: bool,
    /// Nor are its targets.
    is_any_target: bool,
}

impl Unlisted {
    pub fn new(contents: &Contents) -> Self {
        Self {
            resources: contents.addresses().map(|(_, buffer)| buffer).collect(),
            is_any: false,
            is_any_target: false,
        }
    }

    /// Gives a note for the user, at the first event whose bindings are not known.
    pub fn follow(&mut self, event: &Event) -> Option<String> {
        self.resources.extend(event.uses.through_arrays.iter().map(|access| access.resource));
        for operation in &event.operations {
            if let Operation::Omitted { writes, .. } = operation {
                self.resources.extend(writes);
            }
        }
        let is_bundle = !event.kind.is_some_and(|kind| kind.is_work());
        if is_bundle {
            self.resources.extend(event.work.iter().flat_map(|state| &state.targets).map(|it| it.view.resource));
        }
        let was_any = self.is_any;
        for state in &event.work {
            self.is_any_target |= !state.faults.is_empty();
            self.is_any |= is_bundle || self.is_any_target || state.omissions.iter().any(|it| it.hides_bindings());
        }
        (self.is_any && !was_any).then(|| {
            format!(
                "whether resources are unread, unwritten or unused, as not all that event {} binds is known",
                event.eid
            )
        })
    }

    /// As [`has`](Self::has), for writes alone. No shader can store to depth, to stencil or to D3D12's back buffers.
    pub fn may_write(&self, facts: &Facts, texture: ResourceId, plane: Plane) -> bool {
        let is_back_buffer = facts.contents.texture(texture).is_some_and(|it| it.is_back_buffer);
        let can_be_stored_to = plane == Plane::Colour && !(is_back_buffer && facts.api == Api::D3d12);
        self.is_any_target || self.is_any && can_be_stored_to || self.resources.contains(&texture)
    }

    pub fn has(&self, resource: ResourceId) -> bool {
        self.is_any || self.resources.contains(&resource)
    }
}

/// The parts of a texel, which are followed apart. A GL window has all three under one ID.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Plane {
    Colour,
    Depth,
    Stencil,
}

impl Plane {
    /// Such as `the depth of "Shadows"`.
    pub fn of(self, facts: &Facts, texture: ResourceId) -> String {
        match self {
            Self::Colour => facts.name(texture),
            Self::Depth => format!("the depth of {}", facts.name(texture)),
            Self::Stencil => format!("the stencil of {}", facts.name(texture)),
        }
    }
}

/// An event's use of one plane of a texture.
#[derive(Clone, Copy)]
pub struct PlaneUse<'a> {
    pub texture: &'a Texture,
    pub plane: Plane,
    pub role: Role,
    pub images: Images,
}

impl PlaneUse<'_> {
    pub fn key(&self) -> (ResourceId, Plane) {
        (self.texture.id, self.plane)
    }

    pub fn has_every_layer(&self) -> bool {
        self.images.layer == 0 && self.images.layers >= self.texture.slices(self.images.mip)
    }

    /// A bit for each of its mips.
    pub fn mips(&self) -> u32 {
        (self.images.mip..u32::BITS).take(self.images.mips as usize).fold(0, |bits, mip| bits | 1 << mip)
    }

    /// Whether it is a discard of whole images. Two calls can name a rectangle instead.
    pub fn is_whole_discard(&self, facts: &Facts, event: &Event) -> bool {
        self.role == Role::Discard && !["Sub", "DiscardView1"].iter().any(|it| facts.call_name(event.eid).contains(it))
    }

    /// Whether nothing that the plane held before the event is left.
    pub fn replaces_all(&self, facts: &Facts, event: &Event) -> bool {
        let is_every_image = self.has_every_layer() && self.images.mip == 0 && self.images.mips >= self.texture.mips;
        let replaces = |operation: &Operation| self.is_replaced_by(operation);
        let is_conditional = || event.operations.iter().any(|operation| matches!(operation, Operation::OnlyIf(_)));
        is_every_image
            && match self.role {
                Role::Clear | Role::Upload => event.operations.iter().any(replaces) && !is_conditional(),
                _ => self.is_whole_discard(facts, event),
            }
    }

    fn is_replaced_by(&self, operation: &Operation) -> bool {
        let target = match (operation, self.plane) {
            (Operation::Upload { target, .. }, _)
            | (Operation::Clear { target, value: ClearValue::Colour { write_mask: 0xF, .. } }, Plane::Colour)
            | (Operation::Clear { target, value: ClearValue::Depth(_) }, Plane::Depth)
            | (Operation::Clear { target, value: ClearValue::Stencil { write_mask: 0xFF, .. } }, Plane::Stencil) => {
                target
            }
            _ => return false,
        };
        let is_large_enough = target.size[0] >= self.texture.width && target.size[1] >= self.texture.height;
        target.resource == self.texture.id && target.origin[..2] == [0, 0] && is_large_enough
    }

    /// The size of its images, with tight rows.
    pub fn bytes(&self) -> u64 {
        let format = if self.plane == Plane::Colour { None } else { self.texture.window_depth };
        let [width, height, _] = self.texture.size(self.images.mip);
        let image = format.or(self.texture.format).and_then(|format| match self.plane {
            Plane::Colour => format.image_bytes(width, height, self.images.layers),
            Plane::Depth => format.depth_aspect().unwrap_or(format).image_bytes(width, height, self.images.layers),
            Plane::Stencil => format.stencil_aspect()?.image_bytes(width, height, self.images.layers),
        });
        image.unwrap_or(0).saturating_mul(self.texture.samples.into())
    }
}

impl Event {
    /// Those of one texture come with its reads first, and its discards last. Barriers are left out.
    pub(crate) fn plane_uses<'a>(&'a self, facts: &'a Facts) -> impl Iterator<Item = PlaneUse<'a>> {
        let accesses = self.uses.accesses.iter().filter(|access| access.role != Role::Barrier);
        let of_textures = accesses.filter_map(|access| Some((access, facts.contents.texture(access.resource)?)));
        of_textures.flat_map(|(&Access { role, region, .. }, texture)| {
            let images = if let Region::Images(images) = region { images } else { Images::of(texture) };
            let Aspects { colour, depth, stencil } = images.aspects;
            let planes = [(colour, Plane::Colour), (depth, Plane::Depth), (stencil, Plane::Stencil)];
            planes.into_iter().filter(|&(has, _)| has).map(move |(_, plane)| PlaneUse { texture, plane, role, images })
        })
    }

    /// Of an event that presents. A capture that the program ends itself names the image of some earlier present.
    pub(crate) fn is_real_present(&self, facts: &Facts) -> bool {
        let is_end = facts.capture.chunk_ids()[facts.origin(self.eid).chunk as usize] == CAPTURE_END;
        let is_old = facts.api == Api::Vulkan && facts.capture.version() <= LAST_WITH_NO_PRESENT;
        !is_end || is_old
    }

    /// Whether the outcome of its draw depends on the depths that a texture holds.
    pub(crate) fn compares_depth(&self, texture: ResourceId) -> bool {
        use rdc_core::state::CompareOp::{Always, Never};
        self.work.iter().any(|state| {
            let tests = &state.fixed_function.depth_stencil;
            let is_attached =
                state.targets.iter().any(|it| it.attachment == Attachment::Depth && it.view.resource == texture);
            is_attached && tests.depth_test.value && !matches!(tests.depth_function.value, Always | Never)
        })
    }
}
