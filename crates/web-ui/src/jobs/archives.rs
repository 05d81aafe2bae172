//! The job that copies a capture out of a 7z or xz archive.

use rdc_views::archive::{self, Flaw, Member};

use crate::{
    prelude::*,
    worker::{FileHandle, FileWriter, report},
};

pub fn register(registry: &mut Registry) {
    registry.job::<Unpack>();
}

#[derive(Serialize, Deserialize)]
pub struct Unpack {
    pub file: FileHandle,
    pub member: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub enum Unpacked {
    Capture { copy: FileHandle, flaw: Option<Flaw> },
    Several(Vec<Member>),
}

impl Job for Unpack {
    const NAME: &str = "unpack";
    type Answer = Unpacked;

    async fn run(self) -> Result<Unpacked> {
        let mut copy = FileWriter::default();
        match archive::unpack(self.file, self.member, copy.out(), &mut report) {
            Ok(flaw) => Ok(Unpacked::Capture { copy: copy.finish("capture")?, flaw }),
            Err(archive::Error::Several(members)) => Ok(Unpacked::Several(members)),
            Err(error) => Err(error.into()),
        }
    }
}
