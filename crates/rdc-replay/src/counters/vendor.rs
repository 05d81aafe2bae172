//! What the sources of hardware counters share: stable keys, our units, and the choice of metric sets.

use std::fs;

use rdc_protocol::counters::{Counter, Unit, Value, ValueType};

/// The unit in which a driver reports a counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reported {
    Count,
    Bytes,
    Cycles,
    Percent,
    Nanoseconds,
    Microseconds,
}

impl Reported {
    /// Describes a counter of `source`, such as `intel`, which is also its category. `stored` is the driver's type.
    pub fn describe(self, source: &str, name: &str, description: &str, stored: ValueType) -> Counter {
        let (unit, value_type) = match self {
            Self::Count => (Unit::Count, stored),
            Self::Bytes => (Unit::Bytes, stored),
            Self::Cycles => (Unit::Cycles, stored),
            Self::Percent => (Unit::Percent, ValueType::Float),
            Self::Nanoseconds | Self::Microseconds => (Unit::Seconds, ValueType::Float),
        };
        Counter {
            key: key(source, name),
            name: name.into(),
            description: description.into(),
            category: source.into(),
            unit,
            value_type,
            unavailable: None,
        }
    }

    /// A driver's value in our unit.
    pub fn convert(self, stored: Value) -> Result<Value, &'static str> {
        let number = stored.as_f64();
        Ok(match self {
            _ if !number.is_finite() => return Err("the driver's result is not a number"),
            Self::Count | Self::Bytes | Self::Cycles => stored,
            Self::Percent => Value::Float(number.clamp(0.0, 100.0)),
            Self::Nanoseconds => Value::Float(number / 1e9),
            Self::Microseconds => Value::Float(number / 1e6),
        })
    }
}

/// `intel.gpu_core_clocks` for "GPU Core Clocks". It rests on the name alone, since drivers renumber their counters.
pub fn key(source: &str, name: &str) -> String {
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!("{source}.{}", words.join("_").to_ascii_lowercase())
}

/// Stands in the list for a source that this device lacks, to say why.
pub fn unavailable(source: &str, extension: &str, reason: impl Into<String>) -> Counter {
    let description = format!("The hardware counters of {extension}");
    let counter = Reported::Count.describe(source, extension, &description, ValueType::Integer);
    Counter { key: format!("{source}.*"), unavailable: Some(reason.into()), ..counter }
}

/// Whether a metric set only tests the counter unit, as Intel's "TestOa" does.
pub fn is_test_set(name: &str) -> bool {
    name.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| word.starts_with("Test") || word == "test")
}

/// Few metric sets that between them hold `keys`, each with the keys to take from it. The set that holds the most of
/// what is left goes first, and one whose keys all lie in the others is dropped. A key that no set holds is left out.
pub fn choose_sets(keys: &[String], sets: usize, holds: impl Fn(usize, &str) -> bool) -> Vec<(usize, Vec<String>)> {
    let mut left: Vec<_> = keys.iter().collect();
    let mut chosen = Vec::new();
    loop {
        let gains = (0..sets).rev().map(|set| (set, left.iter().filter(|key| holds(set, key)).count()));
        let Some((set, 1..)) = gains.max_by_key(|&(_, gain)| gain) else { break };
        left.retain(|key| !holds(set, key));
        chosen.push(set);
    }
    for set in chosen.clone() {
        let is_elsewhere = |key| chosen.iter().any(|&other| other != set && holds(other, key));
        if keys.iter().all(|key| !holds(set, key) || is_elsewhere(key)) {
            chosen.retain(|&other| other != set);
        }
    }
    let mut left = keys.to_vec();
    chosen.into_iter().map(|set| (set, left.extract_if(.., |key| holds(set, key)).collect())).collect()
}

/// How to get at Intel's counter unit, if the kernel keeps it from unprivileged programs.
pub fn permission_advice() -> Option<String> {
    advice(|setting| fs::read_to_string(format!("/proc/sys/{}", setting.replace('.', "/"))).ok())
}

fn advice(read: impl Fn(&str) -> Option<String>) -> Option<String> {
    let settings = ["dev.i915.perf_stream_paranoid", "dev.xe.observation_paranoid"];
    let setting = settings.into_iter().find(|setting| read(setting).is_some_and(|value| value.trim() != "0"))?;
    Some(format!(
        "the kernel keeps hardware counters from unprivileged programs. To allow them: sudo sysctl {setting}=0"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_arrive_in_our_units() {
        assert_eq!(Reported::Nanoseconds.convert(Value::Integer(1500)), Ok(Value::Float(1.5e-6)));
        assert_eq!(Reported::Percent.convert(Value::Float(100.4)), Ok(Value::Float(100.0)));
        assert!(Reported::Count.convert(Value::Float(f64::NAN)).is_err());
    }

    #[test]
    fn names_become_keys() {
        assert_eq!(key("intel", "EU Both FPU Pipes Active (%)"), "intel.eu_both_fpu_pipes_active");
        assert!(is_test_set("Metric set TestOa") && !is_test_set("Render Metrics Basic set"));
    }

    #[test]
    fn a_set_that_the_others_cover_is_dropped() {
        let (sets, keys) = (["abde", "abc", "def"], ["a", "b", "c", "d", "e", "f", "z"].map(String::from));
        let chosen = choose_sets(&keys, sets.len(), |set, key| sets[set].contains(key));
        assert_eq!(chosen, [(1, keys[..3].to_vec()), (2, keys[3..6].to_vec())]);
    }

    #[test]
    fn advice_names_the_setting_that_is_in_the_way() {
        let advice_for = |value: &str| advice(|setting| setting.contains(".xe.").then(|| value.into()));
        assert!(advice_for("1\n").unwrap().ends_with("sudo sysctl dev.xe.observation_paranoid=0"));
        assert_eq!(advice_for("0\n"), None);
    }
}
