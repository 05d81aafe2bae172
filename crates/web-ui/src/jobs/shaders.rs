//! Jobs that decode shaders.

use rdc_disassembly::{Listing, Notation};
use rdc_views::shader::{Entry, EntryPoint};

use crate::prelude::*;

pub fn register(registry: &mut Registry) {
    registry.job::<Disassemble>().job::<ListCode>();
}

/// The plain text of a binary, for comparing.
#[derive(Serialize, Deserialize)]
pub struct Disassemble {
    pub code: ByteBuf,
}

impl Job for Disassemble {
    const NAME: &str = "disassemble";
    type Answer = String;

    async fn run(self) -> Result<String> {
        Ok(rdc_disassembly::disassemble(&self.code)?)
    }
}

/// The text of a binary for reading, with the line of its entry point.
#[derive(Serialize, Deserialize)]
pub struct ListCode {
    pub code: ByteBuf,
    pub notation: Notation,
    pub entry_point: Option<EntryPoint>,
}

impl Job for ListCode {
    const NAME: &str = "list_code";
    type Answer = Listing;

    async fn run(self) -> Result<Listing> {
        let entry = self.entry_point.map(|it| Entry { stage: it.stage, name: Some(it.name), ..Entry::default() });
        Ok(rdc_disassembly::list(&self.code, self.notation, &entry.unwrap_or_default())?)
    }
}
