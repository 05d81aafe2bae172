//! Lists a capture's draws, each with its markers and its first target: `cargo run --example draws FILE`.

use std::{env, error::Error, fs};

use rdc_core::{
    Capture,
    frame::{Frame, Work},
    resources::Resources,
    state::States,
};

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args_os().nth(1).ok_or("usage: draws FILE")?;
    // For a file too large to hold, implement `Source` over it.
    let capture = Capture::open(fs::read(path)?)?;
    let (frame, resources, mut states) = (Frame::build(&capture), Resources::scan(&capture), States::new(&capture));
    for action in frame.actions() {
        if let Work::Draw(draw) = action.work {
            let target =
                states.targets(&capture, &frame, action.eid).first().map(|it| resources.name(it.view.resource));
            println!("{}: {} vertices to {target:?} under {:?}", action.eid, draw.vertices, frame.markers(action.eid));
        }
    }
    Ok(())
}
