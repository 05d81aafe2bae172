//! The events that use one resource, and the part of it that each uses.

use rdc_core::{
    ResourceId,
    contents::{Contents, Texture, TextureKind},
    frame::Eid,
    state::{Access, Aspects, Images, Indices, Region, Role, Usage, Use},
};
use serde::{Deserialize, Serialize};

const FACES: [&str; 6] = ["+X", "−X", "+Y", "−Y", "+Z", "−Z"];
/// A use's text names so many of its regions.
const NAMED_REGIONS: usize = 3;

/// One event's use of a resource in one role.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PartUse {
    pub eid: Eid,
    pub role: Role,
    /// None where the use is of the whole resource, or of something that lies in it.
    pub regions: Vec<Region>,
    /// Where the resource is in an array, if the event can reach it only by indexing that.
    pub indices: Option<Indices>,
    /// A device has run the event, and `indices` are those that it used.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_reached: bool,
}

/// The events that use a resource, in order. A view stands for its resource, and a memory object for all that lies in
/// it. A buffer is written when its memory is.
pub fn uses(id: ResourceId, usage: &Usage, contents: &Contents) -> Vec<Use> {
    part_uses(id, usage, contents).into_iter().map(|it| Use { eid: it.eid, role: it.role }).collect()
}

/// The same uses as [`uses`], with the parts that they concern.
pub fn part_uses(id: ResourceId, usage: &Usage, contents: &Contents) -> Vec<PartUse> {
    let id = contents.resolve(id);
    let mut accesses: Vec<_> = contents.residents(id).chain([id]).flat_map(|id| usage.accesses(id)).collect();
    accesses.sort_by_key(|it| (it.eid, it.role));
    merge(id, &accesses)
}

/// A resource's uses, without those of what lies in it.
pub fn own_uses(id: ResourceId, usage: &Usage) -> Vec<PartUse> {
    merge(id, &usage.accesses(id))
}

/// Makes one use of the accesses of each event and role, which are together.
fn merge(id: ResourceId, accesses: &[Access]) -> Vec<PartUse> {
    let merged = |alike: &[Access]| {
        let own = || alike.iter().filter(|access| access.resource == id);
        let mut regions: Vec<_> = own().map(|access| access.region).collect();
        regions.sort_unstable();
        regions.dedup();
        if regions.contains(&Region::Whole) {
            regions.clear();
        }
        // A use that is certain makes the others beside the point.
        let indices = alike.iter().map(|access| access.indices).reduce(|one, other| Some(one?.and(other?))).flatten();
        PartUse { eid: alike[0].eid, role: alike[0].role, regions, indices, is_reached: false }
    };
    accesses.chunk_by(|one, other| (one.eid, one.role) == (other.eid, other.role)).map(merged).collect()
}

impl PartUse {
    /// Such as "mip 1, face +X", or "can reach it at index 700". It is empty for a plain use of the whole.
    pub fn describe(&self, texture: Option<&Texture>) -> String {
        let verb = if self.is_reached { "used" } else { "can reach it" };
        let reach = self.indices.map(|indices| match indices.count {
            ..=1 => format!("{verb} at index {}", indices.first),
            count => format!("{verb} at index {} and {} more", indices.first, count - 1),
        });
        let named = self.regions.iter().take(NAMED_REGIONS).map(|&region| describe(region, texture));
        let unnamed = self.regions.len().saturating_sub(NAMED_REGIONS);
        let more = (unnamed > 0).then(|| format!("{unnamed} more parts"));
        reach.into_iter().chain(named).chain(more).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("; ")
    }
}

fn describe(region: Region, texture: Option<&Texture>) -> String {
    match (region, texture) {
        (Region::Bytes { offset, size }, _) => format!("{size} bytes at {offset}"),
        (Region::Images(images), Some(texture)) => {
            let whole = Images::of(texture);
            let mut parts = Vec::new();
            if (images.mip, images.mips) != (0, whole.mips) {
                parts.push(span("mip", images.mip, images.mips));
            }
            if (images.layer, images.layers) != (0, texture.slices(images.mip)) {
                parts.push(layers(images, texture));
            }
            if images.aspects != whole.aspects {
                parts.push(aspects(images.aspects));
            }
            parts.join(", ")
        }
        _ => String::new(),
    }
}

fn layers(images: Images, texture: &Texture) -> String {
    let face = FACES[images.layer as usize % FACES.len()];
    match texture.kind {
        TextureKind::D3 => span("slice", images.layer, images.layers),
        TextureKind::Cube if images.layers == 1 && texture.layers == 6 => format!("face {face}"),
        TextureKind::Cube if images.layers == 1 => format!("cube {}, face {face}", images.layer / 6),
        _ => span("layer", images.layer, images.layers),
    }
}

fn span(what: &str, first: u32, count: u32) -> String {
    if count == 1 {
        format!("{what} {first}")
    } else {
        format!("{what}s {first} to {}", first.saturating_add(count - 1))
    }
}

fn aspects(aspects: Aspects) -> String {
    let names = [(aspects.colour, "colour"), (aspects.depth, "depth"), (aspects.stencil, "stencil")];
    names.into_iter().filter_map(|(has, name)| has.then_some(name)).collect::<Vec<_>>().join(" and ")
}
