//! Two replayed targets and their difference, ready for the viewer.

use rdc_views::{
    diff::{Developed, TargetImage},
    texture,
};

use super::{
    choices::{Mode, Subject},
    crossing::LETTERS,
    replays::Replayed,
};
use crate::prelude::*;

pub struct Layers {
    pub pictures: [Rc<Picture>; 2],
    /// `None` if the sizes differ.
    pub difference: Option<Rc<Picture>>,
    /// The values that are black and white, unless those are the format's own.
    pub range: Option<[f64; 2]>,
}

/// One subject of a replay.
#[derive(Clone)]
pub struct Shown {
    replayed: Rc<Replayed>,
    pub subject: Subject,
    pub layers: Rc<Layers>,
}

impl Layers {
    fn new(pictures: [texture::Picture; 2], difference: Option<texture::Picture>, range: Option<[f64; 2]>) -> Rc<Self> {
        let layer = |picture| Rc::new(Picture::from(picture));
        Rc::new(Self { pictures: pictures.map(layer), difference: difference.map(layer), range })
    }
}

impl Shown {
    /// The frame stands in for a divergence that there is not.
    pub fn of(replayed: Rc<Replayed>, wanted: Subject) -> Result<Self> {
        let pictures = &replayed.pictures;
        let diverged = pictures.diverged.as_ref().filter(|_| wanted == Subject::Divergence);
        let subject = if diverged.is_some() { Subject::Divergence } else { Subject::Frame };
        let layers = replayed.layers[subject as usize].get_or_init(|| match diverged {
            Some(images) => {
                let Developed { pictures, difference, range, .. } = Developed::of(images)?;
                Ok(Layers::new(pictures, difference, range))
            }
            None => Ok(Layers::new(pictures.frames.clone(), pictures.difference.clone(), None)),
        });
        Ok(Self { layers: layers.clone()?, replayed, subject })
    }

    pub fn images(&self) -> &[TargetImage; 2] {
        let pictures = &self.replayed.pictures;
        pictures.diverged.as_ref().filter(|_| self.subject == Subject::Divergence).unwrap_or(&pictures.presented)
    }

    /// What the two pictures are called. An action that only one frame has is compared with what it drew over.
    pub fn names(&self) -> [&'static str; 2] {
        let [first, second] = self.images();
        if first.side == second.side { ["Before", "After"] } else { LETTERS }
    }

    /// The wipe stands in for a difference that there is not.
    pub fn mode(&self, wanted: Mode) -> Mode {
        if wanted == Mode::Difference && self.layers.difference.is_none() { Mode::Wipe } else { wanted }
    }

    /// For the wipe, the picture to the left of the bar.
    pub fn picture(&self, mode: Mode) -> Rc<Picture> {
        match (mode, &self.layers.difference) {
            (Mode::Difference, Some(difference)) => difference.clone(),
            _ => self.layers.pictures[usize::from(mode == Mode::B)].clone(),
        }
    }
}
