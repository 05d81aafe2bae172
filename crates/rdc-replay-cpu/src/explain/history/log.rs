//! The list that a history makes.

use std::collections::VecDeque;

use rdc_protocol::{
    Subresource,
    explain::{Contents, Touch},
};

use crate::limits;

pub struct Log {
    pub image: Subresource,
    samples: u32,
    touches: VecDeque<Touch>,
    is_cut: bool,
    notes: Vec<String>,
}

impl Log {
    pub fn new(image: Subresource, samples: u32) -> Self {
        Self { image, samples, touches: VecDeque::new(), is_cut: false, notes: Vec::new() }
    }

    pub fn shows(&self, sample: u32) -> bool {
        self.image.sample.is_none_or(|shown| shown == sample)
    }

    /// Samples that fare alike share a row.
    pub fn add(&mut self, mut touch: Touch, sample: u32) {
        if !self.shows(sample) {
            return;
        }
        if self.samples > 1 {
            let recent = self.touches.iter_mut().rev().take(self.samples as usize);
            for earlier in recent.take_while(|earlier| !earlier.samples.contains(&sample)) {
                touch.samples.clone_from(&earlier.samples);
                if *earlier == touch {
                    return earlier.samples.push(sample);
                }
            }
            touch.samples = vec![sample];
        }
        if self.touches.len() == limits::TOUCHES {
            self.touches.pop_front();
            self.cut();
        }
        self.touches.push_back(touch);
    }

    /// For a touch of every sample.
    pub fn add_each(&mut self, touch: &Touch, before: Vec<Contents>, after: Vec<Contents>) {
        for ((before, after), sample) in before.into_iter().zip(after).zip(0..) {
            self.add(Touch { before, after, ..touch.clone() }, sample);
        }
    }

    /// Says that earlier touches have been dropped.
    pub fn cut(&mut self) {
        self.is_cut = true;
    }

    pub fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn finish(mut self) -> (Vec<Touch>, Vec<String>) {
        if self.is_cut {
            self.note(format!("only the last {} touches are listed", limits::TOUCHES));
        }
        (self.touches.into(), self.notes)
    }
}
