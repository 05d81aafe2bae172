//! Lists a frame's draws with their shaders and textures, and then the first one's constants.
//!
//! ```sh
//! cargo run -p rdc-session --example draws              # one of the tests' scenes
//! cargo run -p rdc-session --example draws frame.rdc
//! ```

use std::{
    env,
    error::Error,
    fs,
    io::{Write, stdout},
    path::{Path, PathBuf},
    process::ExitCode,
};

use rdc_core::{
    Capture,
    frame::{Eid, Kind},
};
use rdc_session::{
    At, Session,
    queries::{shaders, state, statistics, textures},
};
use rdc_views::text::printable;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SCENE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/vk-quads.rdc");
const LISTED_DRAWS: usize = 20;

fn main() -> ExitCode {
    let path = env::args_os().nth(1).map_or(SCENE.into(), PathBuf::from);
    match open(&path).and_then(|session| describe(&session)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{}: {error}", path.display());
            ExitCode::FAILURE
        }
    }
}

/// A session reads through any `rdc_core::Source`. The simplest is the file's bytes.
fn open(path: &Path) -> Result<Session> {
    Ok(Session::new(Capture::open(fs::read(path)?)?))
}

fn describe(session: &Session) -> Result<()> {
    // A query is a value, and its type decides the type of its answer.
    let totals = session.ask(statistics::Totals)?.totals;
    writeln!(stdout(), "{}: {} draws, {} primitives", session.capture().api().name(), totals.draws, totals.primitives)?;

    let mut draws = session.frame().actions().iter().filter(|action| action.kind == Kind::Draw).map(|draw| draw.eid);
    for eid in draws.clone().take(LISTED_DRAWS) {
        print_draw(session, eid)?;
    }
    draws.next().map_or(Ok(()), |first| print_constants(session, first))
}

fn print_draw(session: &Session, eid: Eid) -> Result<()> {
    // Names come from the capture, so a terminal must not obey them.
    writeln!(stdout(), "\nEvent {eid}  {}", printable(&session.frame().markers(eid).join(" / ")))?;
    for shader in session.ask(shaders::ListBound { eid })? {
        writeln!(stdout(), "  {} shader: {}", shader.stage.map_or("Any", |stage| stage.name()), shader.resource)?;
    }
    for card in session.ask(textures::ListUsed { eid })? {
        let (slot, texture) = (card.slot.unwrap_or_default(), card.texture);
        writeln!(
            stdout(),
            "  {}: {} ({} × {})",
            printable(&slot),
            printable(&card.name),
            texture.width,
            texture.height
        )?;
    }
    Ok(())
}

/// They are as the capture holds them. Where the GPU may have written a block, it has a caveat: see `rdc_session::Fetch`.
fn print_constants(session: &Session, eid: Eid) -> Result<()> {
    writeln!(stdout(), "\nConstants at event {eid}")?;
    for stage in session.ask(state::Constants { at: At::event(eid) })? {
        for block in &stage.blocks {
            for constant in block.constants.iter().filter(|constant| constant.members.is_empty()) {
                writeln!(stdout(), "  {}: {} = {}", stage.stage.name(), printable(&constant.name), constant.text)?;
            }
            block.caveats.iter().try_for_each(|caveat| writeln!(stdout(), "  {}", printable(caveat)))?;
        }
    }
    Ok(())
}
