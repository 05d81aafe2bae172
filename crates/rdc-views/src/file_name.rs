//! The names of saved files, for the page and the commands alike.
//!
//! A name says all that tells its contents from others, so that saving one thing never replaces another. It is one plain
//! component on every system, whatever text the capture holds.

use rdc_core::{
    ResourceId,
    contents::{Texture, TextureKind},
    frame::Eid,
};
use rdc_protocol::{Aspect, Subresource};
use serde::{Deserialize, Serialize};

/// The most bytes of the capture's name, of a resource's name, and of any other part. File systems allow 255 in all.
const CAPTURE_BYTES: usize = 64;
const RESOURCE_BYTES: usize = 100;
const PART_BYTES: usize = 32;
const STEM_BYTES: usize = 230;

const FACES: [&str; 6] = ["posx", "negx", "posy", "negy", "posz", "negz"];

/// The parts of a name such as `sample-12-Shadow_map-eid120-mip1-depth.png`, in the order in which they are added.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FileName {
    parts: Vec<String>,
}

impl FileName {
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts the capture's name first. `path` is that of its file, or of its member in an archive.
    pub fn in_capture(mut self, path: &str) -> Self {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let name = name.strip_suffix(".rdc").unwrap_or(name);
        let name = words(name, |c| c.is_alphanumeric() || c == '-' || c == '.');
        let name = name.trim_matches(['-', '.']);
        self.parts.insert(0, if name.is_empty() { "capture".into() } else { shortened(name, CAPTURE_BYTES) });
        self
    }

    /// The ID tells resources apart, so the name may lose its end.
    pub fn resource(mut self, id: ResourceId, name: &str) -> Self {
        let name = name.strip_suffix(&format!(" {id}")).unwrap_or(name);
        let name = words(name, char::is_alphanumeric);
        self.parts.push(format!("{id}-{}", &name[..name.floor_char_boundary(RESOURCE_BYTES)]));
        self
    }

    /// Event 0 is the frame's start, which adds nothing.
    pub fn event(self, eid: Eid) -> Self {
        if eid == 0 { self } else { self.part(&format!("eid{eid}")) }
    }

    /// Which image of a texture it is. The first mip and layer, and resolved colour, add nothing.
    pub fn image(mut self, texture: &Texture, image: Subresource) -> Self {
        let Subresource { mip, layer, sample, aspect, .. } = image;
        self.parts.extend((mip > 0).then(|| format!("mip{mip}")));
        self.parts.extend((layer > 0).then(|| layer_name(texture, layer)));
        self.parts.extend(sample.map(|sample| format!("sample{sample}")));
        self.aspect(aspect)
    }

    pub fn aspect(self, aspect: Aspect) -> Self {
        match aspect {
            Aspect::Colour => self,
            Aspect::Depth => self.part("depth"),
            Aspect::Stencil => self.part("stencil"),
        }
    }

    /// Anything else that tells it apart: a stage, a kind of text, a range of bytes.
    pub fn part(mut self, text: &str) -> Self {
        let part = words(text, char::is_alphanumeric);
        self.parts.extend((!part.is_empty()).then(|| shortened(&part, PART_BYTES)));
        self
    }

    /// The whole name. `extension` has no leading dot, and is not from the capture.
    pub fn with_extension(&self, extension: &str) -> String {
        let stem = shortened(&self.parts.join("-"), STEM_BYTES);
        let guard = if is_device(&stem) { "_" } else { "" };
        format!("{guard}{stem}.{extension}")
    }
}

/// `layer2`, `slice2` or `posy`
pub(crate) fn layer_name(texture: &Texture, layer: u32) -> String {
    match texture.kind {
        TextureKind::D3 => format!("slice{layer}"),
        TextureKind::Cube if layer < 6 => FACES[layer as usize].into(),
        TextureKind::Cube => format!("cube{}_{}", layer / 6, FACES[layer as usize % 6]),
        _ => format!("layer{layer}"),
    }
}

/// The runs of characters that are kept, with `_` between them.
fn words(text: &str, is_kept: impl Fn(char) -> bool) -> String {
    let words: Vec<_> = text.split(|c| !is_kept(c)).filter(|word| !word.is_empty()).collect();
    words.join("_")
}

/// A text of more than `most` bytes ends in a hash of the whole, so that texts which differ still do.
fn shortened(text: &str, most: usize) -> String {
    if text.len() <= most {
        return text.into();
    }
    let hash = text.bytes().fold(0x811C_9DC5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{}_{hash:08x}", &text[..text.floor_char_boundary(most - 9)])
}

/// Whether Windows takes the name for a device, as it does whatever follows the first dot.
fn is_device(stem: &str) -> bool {
    let first = stem.split('.').next().unwrap_or(stem).to_ascii_uppercase();
    let port = first.strip_prefix("COM").or(first.strip_prefix("LPT"));
    matches!(first.as_str(), "CON" | "PRN" | "AUX" | "NUL") || port.is_some_and(|port| port.chars().count() == 1)
}
