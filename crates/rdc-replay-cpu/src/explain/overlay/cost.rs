//! The heat map: each draw's measured time, spread evenly over the fragments that it shaded.

use rdc_core::frame::Eid;
use rdc_replay::{FaultKind, Result, require};
use rdc_views::text;

use super::{Sheet, coverage::Subject, legends::RAMP};
use crate::{explain::Explainer, memory::Key};

/// One draw's fragments. Clearing it costs no more than filling it did.
struct Shaded {
    by_pixel: Vec<u32>,
    /// The pixels that have any.
    places: Vec<usize>,
    total: u64,
}

impl Shaded {
    fn add(&mut self, place: usize) {
        if self.by_pixel[place] == 0 {
            self.places.push(place);
        }
        self.by_pixel[place] = self.by_pixel[place].saturating_add(1);
        self.total += 1;
    }

    /// It leaves itself empty.
    fn spread(&mut self, seconds: f64, heat: &mut [f64]) {
        let each = seconds / std::mem::take(&mut self.total) as f64;
        for place in self.places.drain(..) {
            heat[place] += each * f64::from(std::mem::take(&mut self.by_pixel[place]));
        }
    }
}

impl Explainer<'_> {
    /// Takes every draw into the image, up to the sheet's event.
    pub(super) fn cost(&mut self, sheet: &mut Sheet, times: &[(Eid, f64)]) -> Result<()> {
        let draws = self.timed_draws(sheet, times);
        require!(!draws.is_empty(), BadRequest, "no draw into this image has been timed, up to event {}", sheet.eid);
        let journal = self.player.subject.journal.clone();
        let mut heat = vec![0.0; sheet.classes.len()];
        let mut shaded = Shaded { by_pixel: vec![0; heat.len()], places: Vec::new(), total: 0 };
        let (mut previous, mut unseen) = (None, Vec::new());
        for (&(eid, seconds), done) in draws.iter().zip(0..) {
            journal.progress(done, draws.len() as u64);
            journal.check_cancelled()?;
            match self.shade(eid, sheet, &mut previous, &mut shaded) {
                Ok(()) if shaded.total == 0 => unseen.push(seconds),
                Ok(()) => {}
                Err(fault) if matches!(fault.kind(), FaultKind::Cancelled | FaultKind::Driver) => return Err(fault),
                // It draws into another mip or layer.
                Err(fault) if fault.kind() == FaultKind::BadRequest => {}
                Err(fault) => sheet.note = Some(format!("event {eid} is not counted: {fault}")),
            }
            shaded.spread(seconds, &mut heat);
        }
        if !unseen.is_empty() {
            let (time, draws) =
                (text::seconds(unseen.iter().sum()), text::counted(unseen.len() as u64, "draw", "draws"));
            let earlier = sheet.note.take().map(|note| format!("; {note}")).unwrap_or_default();
            sheet.note = Some(format!("{time} is not shown, of {draws} that shaded no pixel{earlier}"));
        }
        classify(sheet, &heat);
        Ok(())
    }

    fn timed_draws(&self, sheet: &Sheet, times: &[(Eid, f64)]) -> Vec<(Eid, f64)> {
        let key = Key::Texture(sheet.image.resource);
        let is_sound = |&(_, seconds): &(Eid, f64)| seconds.is_finite() && seconds >= 0.0;
        let times: std::collections::BTreeMap<_, _> = times.iter().copied().filter(is_sound).collect();
        let steps = self.player.script.steps.iter();
        let steps = steps.filter(|step| step.eid <= sheet.eid && step.has_work && step.outputs.contains(&key));
        steps.filter_map(|step| Some((step.eid, *times.get(&step.eid)?))).collect()
    }

    fn shade(
        &mut self,
        eid: Eid,
        sheet: &mut Sheet,
        previous: &mut Option<Subject>,
        shaded: &mut Shaded,
    ) -> Result<()> {
        let work = self.draw(eid)?;
        let mut subject = self.subject(sheet, work)?;
        self.carry_depth(previous.take(), &mut subject)?;
        let caveat = self.count_shaded(&mut subject, sheet, false, &mut |place| shaded.add(place))?;
        sheet.note = sheet.note.take().or(caveat);
        *previous = Some(subject);
        Ok(())
    }
}

fn classify(sheet: &mut Sheet, heat: &[f64]) {
    let peak = heat.iter().copied().fold(0.0, f64::max);
    if !peak.is_normal() {
        return;
    }
    let steps = round_steps(peak);
    let class =
        |&seconds: &f64| if seconds > 0.0 { 1 + steps.partition_point(|&step| step <= seconds) as u8 } else { 0 };
    sheet.classes = heat.iter().map(class).collect();
    let least = steps.iter().take(1).map(|&step| format!("< {} a pixel", spell(step)));
    let labels = least.chain(steps.iter().map(|&step| format!("≥ {}", spell(step))));
    sheet.legend = labels.zip(RAMP).collect();
}

/// The greatest of 1, 2, 5, 10 and so on that `peak` reaches, one for each class after the first, in rising order.
fn round_steps(peak: f64) -> Vec<f64> {
    let top = peak.log10().floor() as i32;
    let falling = (top - 4..=top).rev().flat_map(|power| [5.0, 2.0, 1.0].map(|digit| digit * 10_f64.powi(power)));
    let mut steps: Vec<_> = falling.filter(|&step| step <= peak).take(RAMP.len() - 1).collect();
    steps.reverse();
    steps
}

/// A GPU spends less than a nanosecond on most pixels.
fn spell(seconds: f64) -> String {
    if seconds < 0.9e-9 { format!("{} ps", (seconds * 1e15).round() / 1e3) } else { text::seconds(seconds) }
}
