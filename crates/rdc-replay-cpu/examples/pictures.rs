//! Draws a capture with no GPU: `pictures FILE FOLDER [EVENT...]`. With no event, it draws the frame's last picture.

use std::{env, error::Error, fs, path::Path, rc::Rc};

use rdc_core::{
    Capture,
    format::Format,
    frame::{Eid, Frame},
};
use rdc_protocol::{Command, Reply};
use rdc_replay::{Answer, Journal, Service};
use rdc_views::texture::Surface;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [file, folder, events @ ..] = &arguments[..] else { return Err("usage: FILE FOLDER [EVENT...]".into()) };
    let capture = Rc::new(Capture::open(fs::read(file)?)?);
    let journal = Rc::new(Journal::new(print_notes, || false));
    let mut service = Service::open(capture.clone(), None, journal, rdc_replay_cpu::open)?;

    let mut events = events.iter().map(|eid| eid.parse()).collect::<Result<Vec<Eid>, _>>()?;
    if let Reply::Settled(readbacks) = service.answer(Command::Settle, &mut drop)?.reply
        && events.is_empty()
    {
        events.push(Frame::settle(&capture, &readbacks).last_eid());
    }
    for eid in events {
        let Answer { reply, data } = service.answer(Command::Texture { eid, of: None }, &mut drop)?;
        let Reply::Texels(texels) = reply else { return Err("the device gave no texels".into()) };
        let format = Format::from_vulkan(texels.format).ok_or("the format is not known")?;
        let (width, height, is_bottom_up) = (texels.width, texels.height, texels.is_bottom_up);
        let surface = Surface { format, width, height, bytes: data.into(), is_bottom_up };
        fs::write(Path::new(folder).join(format!("{eid}.png")), surface.to_png()?)?;
    }
    Ok(())
}

fn print_notes(reply: Reply) {
    if let Reply::Notes(notes) = reply {
        notes.iter().for_each(|note| eprintln!("event {}: {}", note.eid.unwrap_or(0), note.text));
    }
}
