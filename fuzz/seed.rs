//! Fills `corpus/` from the fixtures, with an empty payload for every layout that they lack.

use std::{error::Error, fs};

use rdc_core::{Blob, Capture, container::Driver};
use rdc_views::shader::Shaders;
use rdscope_fuzz::STAGES;

fn main() -> Result<(), Box<dyn Error>> {
    let root = env!("CARGO_MANIFEST_DIR");
    let save = |target: &str, name: String, bytes: &[u8]| {
        fs::create_dir_all(format!("{root}/corpus/{target}"))?;
        fs::write(format!("{root}/corpus/{target}/{name}"), bytes)
    };

    for driver in [Driver::VULKAN, Driver::OPENGL, Driver::D3D11, Driver::D3D12] {
        let (schema, version) = (driver.api().schema(), driver.api().newest_version().unwrap_or(0));
        for chunk in schema.chunks.iter().filter(|chunk| schema.layout(chunk.id).is_some()) {
            let start = [[driver.0 as u8, version as u8], chunk.id.to_le_bytes()].concat();
            save("chunk", format!("{}-{}", driver.0, chunk.id), &[start, vec![0; 512]].concat())?;
        }
    }
    for (number, entry) in fs::read_dir(format!("{root}/../tests/fixtures"))?.enumerate() {
        let Ok(file) = fs::read(entry?.path()) else { continue };
        let Ok(capture) = Capture::open(file.clone()) else { continue };
        let start = [capture.container().header.driver.0 as u8, capture.version() as u8];
        save("file", number.to_string(), &file)?;
        let stream = capture.bytes(Blob { offset: 0, size: capture.stream_size() })?;
        save("stream", number.to_string(), &[&start[..], &stream].concat())?;
        save("frame", number.to_string(), &[&start[..], &stream].concat())?;
        for shader in Shaders::list(&capture).all() {
            let stage = STAGES.iter().position(|&stage| Some(stage) == shader.stage).unwrap_or(0) as u8;
            save("shader", format!("{number}-{}", shader.chunk), &[vec![stage], shader.code(&capture)?].concat())?;
        }
        for chunk in capture.chunks() {
            let payload = &stream[chunk.header.payload.start as usize..chunk.header.payload.end as usize];
            save(
                "chunk",
                format!("{}-{}-real", start[0], chunk.id),
                &[&start[..], &chunk.id.to_le_bytes(), payload].concat(),
            )?;
        }
    }
    Ok(())
}
