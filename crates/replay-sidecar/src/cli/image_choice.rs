//! The flags that name one image of a texture.

use anyhow::{Context, Result, bail};
use rdc_core::{ResourceId, frame::Eid};
use rdc_protocol::{Command, Reply, Subresource};

use super::replayer::Replayer;

#[derive(Clone, Copy, clap::Args)]
pub struct ImageChoice {
    /// This resource, by its ID in `rdscope resources` [default: the event's first target]
    #[arg(long, value_name = "ID")]
    pub resource: Option<u64>,
    #[arg(long, default_value_t = 0, requires = "resource")]
    pub mip: u32,
    /// An array layer, a cube face or a 3D slice
    #[arg(long, default_value_t = 0, requires = "resource")]
    pub layer: u32,
    /// One sample of a multisampled texture [default: all of them]
    #[arg(long)]
    pub sample: Option<u32>,
    /// Without --resource, depth and stencil are those of the event's depth target
    #[arg(long, default_value = "colour")]
    pub aspect: Aspect,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Aspect {
    #[default]
    #[serde(alias = "color")]
    #[value(alias = "color")]
    Colour,
    Depth,
    Stencil,
}

impl ImageChoice {
    /// Whether it is the event's first target, which replay finds by itself.
    pub fn is_default(&self) -> bool {
        self.resource.is_none() && self.sample.is_none() && self.aspect == Aspect::Colour
    }

    /// The image that the flags name, or else that of the event's target.
    pub fn find(&self, replayer: &mut Replayer, eid: Eid) -> Result<Subresource> {
        let aspect = match self.aspect {
            Aspect::Colour => rdc_protocol::Aspect::Colour,
            Aspect::Depth => rdc_protocol::Aspect::Depth,
            Aspect::Stencil => rdc_protocol::Aspect::Stencil,
        };
        let Self { mip, layer, sample, .. } = *self;
        if let Some(resource) = self.resource.map(ResourceId) {
            return Ok(Subresource { resource, mip, layer, sample, aspect });
        }
        let (Reply::Targets(targets), _) = replayer.get(Command::Targets { eid })? else {
            bail!("event {eid} has no targets")
        };
        if self.aspect == Aspect::Colour {
            let first = targets.colour.first().copied().or(targets.depth);
            return Ok(Subresource { sample, ..first.with_context(|| format!("event {eid} has no target"))? });
        }
        let depth = targets.depth.with_context(|| format!("event {eid} has no depth target"))?;
        Ok(Subresource { aspect, sample, ..depth })
    }
}

/// Such as `resource 57, mip 2`.
pub fn name_image(image: Subresource) -> String {
    let part = |noun: &str, number: u32| if number > 0 { format!(", {noun} {number}") } else { String::new() };
    format!("resource {}{}{}", image.resource, part("mip", image.mip), part("layer", image.layer))
}

/// Reads `X,Y` or `X,Y,Z`.
pub fn coordinates<const COUNT: usize>(text: &str) -> Result<[u32; COUNT]> {
    let numbers = text.split(',').map(|number| number.trim().parse()).collect::<Result<Vec<u32>, _>>();
    numbers
        .ok()
        .and_then(|numbers| numbers.try_into().ok())
        .with_context(|| format!("it needs {COUNT} whole numbers, with commas"))
}
