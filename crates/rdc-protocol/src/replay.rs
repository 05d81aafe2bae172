//! What replay runs on, and what can be read from it.

use rdc_core::{ResourceId, frame::Eid};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Backend {
    Vulkan,
    Gl,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Device {
    pub backend: Backend,
    /// Its place among the devices of its back end.
    pub index: u32,
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// Such as `Vulkan 1.4.312` or `OpenGL 4.6`.
    pub api_version: String,
    /// It runs on the CPU, so its timings say little about any GPU.
    pub is_software: bool,
}

impl Device {
    /// The name of rdscope's own device, which needs no driver and replays every API.
    pub const CPU: &str = "cpu";
    /// It is past the index of any driver's device, so a client that chooses by index never confuses the two.
    const CPU_INDEX: u32 = 255;

    /// [`Backend`] is a closed list of drivers' APIs, so this device's `backend` means nothing: ask [`Self::is_cpu`].
    pub fn cpu() -> Self {
        Self {
            backend: Backend::Vulkan,
            index: Self::CPU_INDEX,
            name: Self::CPU.into(),
            driver: concat!("rdscope ", env!("CARGO_PKG_VERSION")).into(),
            api_version: "OpenGL, Vulkan, D3D11 and D3D12".into(),
            is_software: true,
        }
    }

    pub fn is_cpu(&self) -> bool {
        self.name == Self::CPU
    }

    /// Whether only whole passes have times that mean anything. A tiled GPU runs all of a pass's draws for each tile in
    /// turn, and MoltenVK can put timestamps off until their pass has ended. No API says so, but names do.
    pub fn is_tiler(&self) -> bool {
        const MARKS: [&str; 10] =
            ["adreno", "apple", "immortalis", "maleoon", "mali", "moltenvk", "powervr", "turnip", "v3d", "vc4"];
        let names = format!("{} {}", self.name, self.driver).to_lowercase();
        // Freedreno calls an Adreno 650 `FD650`.
        let is_freedreno = names.strip_prefix("fd").is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let mut words = names.split(|c: char| !c.is_ascii_alphanumeric());
        !self.is_software && (is_freedreno || words.any(|word| MARKS.contains(&word)))
    }

    /// Whether a user's choice of device, by name or by index, is that of [`Self::cpu`].
    pub fn names_cpu(wanted: &str) -> bool {
        wanted.eq_ignore_ascii_case(Self::CPU) || wanted.parse() == Ok(Self::CPU_INDEX)
    }
}

/// A way in which this replay differs from the frame that was captured.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Note {
    pub kind: NoteKind,
    /// The first event that it touches, unless it touches the whole frame.
    pub eid: Option<Eid>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum NoteKind {
    /// An adaptation to this device that can change timings only.
    Timing,
    /// One that can change pixels.
    Pixels,
    /// Something was left out, so results from here on are suspect.
    Suspect,
}

impl NoteKind {
    /// What it means for the user.
    pub fn label(self) -> &'static str {
        match self {
            Self::Timing => "Times may differ",
            Self::Pixels => "Pixels may differ",
            Self::Suspect => "Results may be wrong",
        }
    }
}

/// Events of the frame that replay does not run, for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LeftOut {
    pub reason: String,
    /// In order.
    pub events: Vec<Eid>,
}

impl LeftOut {
    /// What to say beside a picture or a buffer that depends on `all`, after its name. `None` if that is empty.
    pub fn caveat(all: &[Self]) -> Option<String> {
        const SPELT_OUT: usize = 3;
        let describe = |Self { reason, events }: &Self| match events.as_slice() {
            [] => reason.clone(),
            [only] => format!("{reason} (event {only})"),
            [first, rest @ ..] => format!("{reason} (event {first} and {} more)", rest.len()),
        };
        let others = (all.len() > SPELT_OUT).then(|| format!("and {} more", all.len() - SPELT_OUT));
        let reasons: Vec<_> = all.iter().take(SPELT_OUT).map(describe).chain(others).collect();
        (!all.is_empty()).then(|| format!("depends on work that was left out: {}", reasons.join("; ")))
    }
}

/// One 2D image of a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Subresource {
    pub resource: ResourceId,
    pub mip: u32,
    /// An array layer, a cube face (six to a layer) or a slice of a 3D texture.
    pub layer: u32,
    /// `None` resolves a multisampled texture.
    pub sample: Option<u32>,
    pub aspect: Aspect,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Aspect {
    /// Colour, or for a texture that has none, depth.
    #[default]
    Colour,
    Depth,
    Stencil,
}

/// What an event draws into. For a clear or a copy that is its destination, and for a present the presented image.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Targets {
    pub colour: Vec<Subresource>,
    pub depth: Option<Subresource>,
}

/// The form of an image's bytes, which have tight rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Texels {
    pub of: Subresource,
    /// A `VkFormat`, whatever the back end.
    pub format: u32,
    pub width: u32,
    pub height: u32,
    /// The first row is the picture's lowest, as in GL.
    pub is_bottom_up: bool,
}
