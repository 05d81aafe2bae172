//! Heavy decoders. They are linked into a module of their own, which is loaded when the first job is run, and started
//! again if one panics. The rest of the page must reach them through [`run`] alone, or it would carry them too.

pub mod archives;
pub mod files;
pub mod shaders;
pub mod textures;

use crate::worker::{Job, Registry, Remote, Result};

thread_local! {
    static DECODERS: Remote = Remote::start("decoders");
}

pub async fn run<J: Job>(job: J) -> Result<J::Answer> {
    DECODERS.with(Remote::clone).run(job).await
}

pub fn register(registry: &mut Registry) {
    archives::register(registry);
    files::register(registry);
    shaders::register(registry);
    textures::register(registry);
}
