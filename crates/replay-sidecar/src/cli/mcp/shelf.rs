//! The captures that are open, and which of them a call is about.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;

use super::{
    frame::Frame,
    mistake::{Mistake, refuse},
};
use crate::{
    cli::{input::Input, replayer::Options},
    server::Doors,
    tell,
};

/// Each can have a replay process.
const MOST_OPEN: usize = 4;

pub struct Shelf {
    /// The current one comes last.
    frames: Vec<Frame>,
    /// How each capture was opened, the latest last. It outlasts its frame.
    choices: Vec<Choice>,
    options: Options,
    doors: Arc<Doors>,
}

#[derive(Clone)]
struct Choice {
    input: Input,
    device: Option<String>,
}

/// What a call says of its capture. What is `None` stays as it was, or takes the default.
#[derive(Default)]
pub struct Wanted<'a> {
    pub path: Option<&'a Path>,
    pub member: Option<String>,
    pub device: Option<String>,
}

impl Shelf {
    /// `first` is opened once a call needs it.
    pub fn new(first: Option<Input>, options: Options, doors: Arc<Doors>) -> Self {
        let choices = Vec::from_iter(first.map(|input| Choice { input, device: options.device.clone() }));
        Self { frames: Vec::new(), choices, options, doors }
    }

    pub fn current(&mut self) -> Result<&mut Frame> {
        self.choose(Wanted::default())
    }

    pub fn close_current(&mut self) {
        self.frames.pop();
    }

    /// Makes a capture the current one. It is opened if need be, and again if its file has changed. If that fails, the
    /// one before stays current.
    pub fn choose(&mut self, wanted: Wanted) -> Result<&mut Frame> {
        let choice = self.complete(wanted)?;
        let place = self.frames.iter().position(|frame| frame.input == choice.input);
        let known = place.map(|place| &self.frames[place]);
        let opened = match known {
            Some(frame) if frame.file.check().is_err() => {
                tell("warning: the file has changed on disk, so it was opened again, with no edits");
                Some(self.open(&choice)?)
            }
            Some(frame) if frame.options.device != choice.device => {
                let mut moved = self.open(&choice)?;
                moved.set_edits(frame.edits.clone())?;
                Some(moved)
            }
            Some(_) => None,
            None => Some(self.open(&choice)?),
        };
        let known = place.map(|place| self.frames.remove(place));
        if self.frames.len() == MOST_OPEN {
            let oldest = self.frames.remove(0);
            let (name, edits) = (oldest.input.file.display(), oldest.edits.len());
            tell(format_args!("note: {name} was closed, with its {edits} edits, as {MOST_OPEN} captures stay open"));
        }
        self.choices.retain(|earlier| earlier.input != choice.input);
        self.choices.push(choice);
        Ok(self.frames.push_mut(opened.or(known).expect("it was open, or has been opened")))
    }

    /// The current capture, which stays so, and another on the same device.
    pub fn pair(&mut self, path: &Path, member: Option<String>) -> Result<[&mut Frame; 2]> {
        let current = self.current()?;
        let (first, device) = (current.input.clone(), current.options.device.clone());
        if self.choose(Wanted { path: Some(path), member, device })?.input == first {
            refuse!("Both are the same capture. To see what edits change, call `edit`.");
        }
        self.choose(Wanted { path: Some(&first.file), member: first.member.clone(), device: None })?;
        let [.., second, first] = &mut self.frames[..] else { unreachable!("two have just been chosen") };
        Ok([first, second])
    }

    fn complete(&self, Wanted { path, member, device }: Wanted) -> Result<Choice> {
        let Some(path) = path.or(self.choices.last().map(|choice| &*choice.input.file)) else {
            refuse!("No capture is open. Call `open` with the `path` of a .rdc file.")
        };
        let file = real_path(path)?;
        let is_same = |choice: &&Choice| real_path(&choice.input.file).is_ok_and(|own| own == file);
        let earlier = self.choices.iter().rfind(is_same);
        let member = member.or_else(|| earlier?.input.member.clone());
        let device = device.or_else(|| earlier.map_or(&self.options.device, |choice| &choice.device).clone());
        Ok(Choice { input: Input { file, member }, device })
    }

    fn open(&self, Choice { input, device }: &Choice) -> Result<Frame> {
        let options = Options { device: device.clone(), ..self.options.clone() };
        let mut frame = Frame::open(input.clone(), options, &self.doors)?;
        // A device that does not exist is named now, and not at the first picture.
        if device.is_some() && frame.session().extent().can_replay() {
            frame.replayer()?;
        }
        Ok(frame)
    }
}

fn real_path(path: &Path) -> Result<PathBuf> {
    dunce::canonicalize(path).map_err(|cause| {
        let tried = std::path::absolute(path).unwrap_or_else(|_| path.into());
        Mistake(format!("{}: {cause}. Give the whole path of a .rdc file.", tried.display())).into()
    })
}
