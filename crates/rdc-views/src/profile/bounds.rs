//! Names what bounds some work, from what each experiment saved and from the hardware's throughputs.
//!
//! A GPU's stages run side by side, so savings do not add up: taking away a cost that is not the limit saves little. Each
//! step therefore asks whether one experiment surely saves much, or surely saves little.

use rdc_protocol::{
    bounds::{Experiment, Limit, Saving, Throughput, Trial},
    counters::{Summary, Unit},
};

use super::format_with_spread;

/// Shares of the time. An experiment that saves less than `LITTLE` has not touched the limit.
const LITTLE: f64 = 0.25;
const MOST: f64 = 0.5;
/// The percentage of its peak at which a unit limits its work, and the lead that it must have over the next.
const SATURATED: f64 = 60.0;
const LEAD: f64 = 1.25;

/// The limit, and the sentence that gives it with its evidence.
pub fn judge(
    time: Summary,
    experiments: &[Experiment],
    throughputs: &[Throughput],
    busy: Option<f64>,
) -> (Limit, String) {
    let time = format_with_spread(Unit::Seconds, time);
    if let Some(busy) = busy.filter(|&percent| percent < 100.0 * MOST) {
        return (
            Limit::Cpu,
            format!("{}. It takes {time}, of which the GPU has work for {busy:.0}%.", verdict(Limit::Cpu)),
        );
    }
    let by_hardware = saturated(throughputs);
    let (limit, trials) = match (by_experiment(experiments), by_hardware) {
        // A 1 × 1 texture spares memory, but not the units that filter.
        ((Limit::Arithmetic, trials), Some(Limit::Textures)) => (Limit::Textures, trials),
        ((Limit::Unclear | Limit::Overhead, trials), Some(limit)) => (limit, trials),
        (found, _) => found,
    };
    let savings = experiments.iter().filter(|it| trials.is_empty() || trials.contains(&it.trial));
    let savings: Vec<_> =
        savings.filter_map(|it| Some(format!("{} saves {}", it.trial.label(), spell_saving(it.saving?)))).collect();
    let mut sentence = format!("{}. It takes {time}", verdict(limit));
    if !savings.is_empty() {
        sentence += &format!(", and {}", savings.join("; "));
    }
    if let Some(Throughput { name, percent, .. }) = throughputs.first() {
        sentence += &format!(". The busiest unit: {name}, at {percent:.0}% of its peak");
    }
    (limit, sentence + ".")
}

/// Such as `82% (79% to 85%)`.
pub fn spell_saving(Saving { median, interval: [least, most] }: Saving) -> String {
    // Adding zero turns a rounded -0 into 0.
    let [median, least, most] = [median, least, most].map(|share| (100.0 * share).round() + 0.0);
    format!("{median}% ({least}% to {most}%)")
}

fn verdict(limit: Limit) -> &'static str {
    match limit {
        Limit::Vertices => "Bound by vertices",
        Limit::Arithmetic => "Bound by the shader's arithmetic",
        Limit::Textures => "Bound by textures",
        Limit::Blending => "Bound by blending",
        Limit::Fill => "Bound by rasterising and writing pixels",
        Limit::Memory => "Bound by memory",
        Limit::Overhead => "Bound by what surrounds its work, such as clears, copies and waits for the CPU",
        Limit::Cpu => "Bound by the CPU, as replay issues its calls",
        _ => "The limit is unclear",
    }
}

/// `throughputs` has the busiest first.
fn saturated(throughputs: &[Throughput]) -> Option<Limit> {
    let top = throughputs.first().filter(|top| top.percent >= SATURATED)?;
    let rival = throughputs.iter().find(|other| other.limit != top.limit);
    rival.is_none_or(|rival| top.percent >= LEAD * rival.percent).then_some(top.limit)
}

/// With the trials that show it. None stands for all.
fn by_experiment(experiments: &[Experiment]) -> (Limit, &'static [Trial]) {
    use Trial::{NoBlending, Skip, TinyScissor, TinyTextures, TrivialFragment};
    let saving = |trial| experiments.iter().find(|it| it.trial == trial)?.saving;
    let at_least = |trial, share| saving(trial).is_some_and(|it: Saving| it.interval[0] >= share);
    let less_than = |trial, share| saving(trial).is_some_and(|it: Saving| it.interval[1] < share);
    let median = |trial| saving(trial).map_or(0.0, |it: Saving| it.median);
    let is_small_or_untried = |trial| saving(trial).is_none() || less_than(trial, LITTLE);

    if saving(TinyScissor).is_some_and(|it| it.interval[0] < -LITTLE) {
        // The experiment's own calls outweigh what it takes away.
        (Limit::Unclear, &[])
    } else if less_than(Skip, MOST) {
        (Limit::Overhead, &[Skip])
    } else if less_than(TinyScissor, MOST) && at_least(Skip, median(TinyScissor) + MOST) {
        (Limit::Vertices, &[Skip, TinyScissor])
    } else if !at_least(TinyScissor, MOST) {
        (Limit::Unclear, &[])
    } else if at_least(TinyTextures, LITTLE.max(median(TrivialFragment) / 2.0))
        && median(TinyTextures) > median(NoBlending)
    {
        (Limit::Textures, &[TinyTextures, TrivialFragment])
    } else if at_least(NoBlending, LITTLE) && median(NoBlending) > median(TrivialFragment) {
        (Limit::Blending, &[NoBlending, TrivialFragment])
    } else if at_least(TrivialFragment, LITTLE)
        && (saving(TinyTextures).is_none() || less_than(TinyTextures, median(TrivialFragment) / 2.0))
    {
        (Limit::Arithmetic, &[TrivialFragment, TinyTextures])
    } else if less_than(TrivialFragment, LITTLE) && is_small_or_untried(NoBlending) && is_small_or_untried(TinyTextures)
    {
        (Limit::Fill, &[TinyScissor, TrivialFragment, NoBlending])
    } else {
        (Limit::Unclear, &[])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The percentages that skipping, the scissor, the shader, the textures and no blending save, each give or take `doubt`.
    fn judged(percents: [Option<i32>; 5], doubt: f64, units: &[(Limit, f64)]) -> (Limit, String) {
        let trials = [Trial::Skip, Trial::TinyScissor, Trial::TrivialFragment, Trial::TinyTextures, Trial::NoBlending];
        let saving = |percent| {
            let median = f64::from(percent) / 100.0;
            Saving { median, interval: [median - doubt, median + doubt] }
        };
        let experiment =
            |(trial, percent): (_, Option<_>)| Experiment { trial, saving: percent.map(saving), absent: None };
        let experiments: Vec<_> = trials.into_iter().zip(percents).map(experiment).collect();
        let units: Vec<_> =
            units.iter().map(|&(limit, percent)| Throughput { name: "Unit".into(), percent, limit }).collect();
        judge(Summary { median: 1e-3, min: 1e-3, max: 1e-3, spread: 0.0, samples: 9 }, &experiments, &units, None)
    }

    #[test]
    fn the_experiment_that_saves_much_names_the_limit() {
        for (percents, limit) in [
            ([99, 3, 2, 0, 0], Limit::Vertices),
            ([99, 98, 95, 4, 1], Limit::Arithmetic),
            ([99, 98, 95, 80, 1], Limit::Textures),
            ([99, 98, 3, 0, 50], Limit::Blending),
            ([99, 98, 3, 0, 2], Limit::Fill),
            ([20, 18, 15, 0, 0], Limit::Overhead),
            ([99, 50, 40, 20, 0], Limit::Unclear),
            ([72, -260, 0, 0, 0], Limit::Unclear),
        ] {
            assert_eq!(judged(percents.map(Some), 0.02, &[]).0, limit, "{percents:?}");
        }
    }

    #[test]
    fn a_gpu_that_mostly_waits_is_bound_by_the_cpu() {
        let time = Summary { median: 1e-3, min: 1e-3, max: 1e-3, spread: 0.0, samples: 9 };
        assert_eq!([4.0, 96.0].map(|busy| judge(time, &[], &[], Some(busy)).0), [Limit::Cpu, Limit::Unclear]);
    }

    #[test]
    fn a_wide_spread_leaves_it_unclear() {
        assert_eq!(judged([99, 98, 95, 4, 1].map(Some), 0.6, &[]).0, Limit::Unclear);
    }

    #[test]
    fn only_a_unit_that_is_saturated_and_ahead_decides_for_a_dispatch() {
        let dispatch = [Some(99), None, None, None, None];
        assert_eq!(judged(dispatch, 0.0, &[(Limit::Memory, 90.0), (Limit::Arithmetic, 20.0)]).0, Limit::Memory);
        assert_eq!(judged(dispatch, 0.0, &[(Limit::Memory, 90.0), (Limit::Arithmetic, 85.0)]).0, Limit::Unclear);
        assert_eq!(judged(dispatch, 0.0, &[(Limit::Memory, 30.0)]).0, Limit::Unclear);
    }

    #[test]
    fn the_sentence_has_the_evidence_and_its_spread() {
        let expected = "Bound by textures. It takes 1.00 ms, and a trivial fragment shader saves 95% (93% to 97%); \
                        shrinking textures to 1 × 1 saves 80% (78% to 82%).";
        assert_eq!(judged([99, 98, 95, 80, 1].map(Some), 0.02, &[]).1, expected);
    }
}
