//! Jobs that decode shaders.

use crate::prelude::*;

pub fn register(registry: &mut Registry) {
    registry.job::<Disassemble>();
}

#[derive(Serialize, Deserialize)]
pub struct Disassemble {
    pub code: ByteBuf,
    pub as_pseudocode: bool,
}

impl Job for Disassemble {
    const NAME: &str = "disassemble";
    type Answer = String;

    async fn run(self) -> Result<String> {
        let decode = if self.as_pseudocode { rdc_disassembly::decompile } else { rdc_disassembly::disassemble };
        Ok(decode(&self.code)?)
    }
}
