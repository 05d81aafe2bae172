//! What two sets of samples show, by their ranks alone: a busy machine's times have no known distribution.

use rdc_protocol::counters::Summary;

/// Samples of one distribution get this standard score about once in 2,000 tries.
const CERTAIN: f64 = 3.3;
/// No verdict is in doubt with so many samples of each frame.
pub const ENOUGH: u32 = 60;
/// A score that lags so far behind its way to [`CERTAIN`] will hardly get there.
const HOPELESS_LAG: f64 = 2.3;

/// One counter's value in each run of the two frames.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Samples {
    pub sides: [Vec<f64>; 2],
}

/// Whether B lies above A by more than some amount.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Above,
    NotAbove,
    InDoubt,
}

impl Samples {
    pub fn summaries(&self, is_integer: bool) -> Option<[Summary; 2]> {
        let [a, b] = self.sides.clone().map(|mut values| Summary::of(&mut values, is_integer));
        Some([a?, b?])
    }

    pub fn differ_for_certain(&self) -> bool {
        self.score(0.0).abs() >= CERTAIN
    }

    pub fn verdict(&self, allowed: f64) -> Verdict {
        let only_value = |values: &[f64]| values.first().copied().filter(|first| values.iter().all(|it| it == first));
        if let [Some(a), Some(b)] = self.sides.each_ref().map(|values| only_value(values)) {
            return if b - a > allowed { Verdict::Above } else { Verdict::NotAbove };
        }
        // The score of a true rise grows with the root of the number of samples.
        let share = self.sides[0].len().min(self.sides[1].len()) as f64 / f64::from(ENOUGH);
        match self.score(allowed) {
            CERTAIN.. => Verdict::Above,
            score if share < 1.0 && score > CERTAIN * share.sqrt() - HOPELESS_LAG => Verdict::InDoubt,
            _ => Verdict::NotAbove,
        }
    }

    /// The standard score of Mann and Whitney's U, for B against A raised by `shift`.
    fn score(&self, shift: f64) -> f64 {
        let [a, b] = &self.sides;
        let pairs = a.iter().flat_map(|a| b.iter().map(move |b| (b - a).total_cmp(&shift)));
        let lead: f64 = pairs.map(|order| f64::from(order as i8) / 2.0).sum();
        let [m, n] = [a.len() as f64, b.len() as f64];
        lead / (m * n * (m + n + 1.0) / 12.0).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Times about `usual`, of which every fifth is stalled to ten times as long.
    fn stalled(usual: f64, count: u32) -> Vec<f64> {
        (0..count).map(|at| usual * if at % 5 == 2 { 10.0 } else { 1.0 + f64::from(at % 7) / 100.0 }).collect()
    }

    #[test]
    fn the_score_is_that_of_the_textbook() {
        // U is 25 of 25, with a mean of 12.5 and a variance of 25 × 11 / 12.
        let samples = Samples { sides: [vec![1.0, 2.0, 3.0, 4.0, 5.0], vec![6.0, 7.0, 8.0, 9.0, 10.0]] };
        assert!((samples.score(0.0) - 2.611).abs() < 0.001);
    }

    #[test]
    fn stalls_neither_make_a_rise_nor_hide_one() {
        let verdict = |b, count| Samples { sides: [stalled(10.0, count), stalled(b, count)] }.verdict(0.5);
        assert_eq!(verdict(12.0, 5), Verdict::InDoubt);
        assert_eq!(verdict(12.0, 30), Verdict::Above);
        assert_eq!(verdict(10.0, 30), Verdict::NotAbove);
    }

    #[test]
    fn a_count_that_never_varies_needs_no_more_samples() {
        let samples = Samples { sides: [vec![704.0; 3], vec![768.0; 3]] };
        assert_eq!([63.0, 64.0].map(|allowed| samples.verdict(allowed)), [Verdict::Above, Verdict::NotAbove]);
    }
}
