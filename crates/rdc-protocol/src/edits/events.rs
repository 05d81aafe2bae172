//! Some events, written as `120,130-140`.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use rdc_core::frame::Eid;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
pub struct Events {
    /// In order, and none touches another.
    ranges: Vec<RangeInclusive<Eid>>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is neither an event, such as 120, nor a rising range, such as 130-140")]
pub struct NotEvents(String);

impl Events {
    pub fn ranges(&self) -> &[RangeInclusive<Eid>] {
        &self.ranges
    }

    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    pub fn count(&self) -> u64 {
        self.ranges.iter().map(|range| u64::from(range.end() - range.start()) + 1).sum()
    }

    pub fn first(&self) -> Option<Eid> {
        self.ranges.first().map(|range| *range.start())
    }

    pub fn last(&self) -> Option<Eid> {
        self.ranges.last().map(|range| *range.end())
    }

    pub fn contains(&self, eid: Eid) -> bool {
        let next = self.ranges.partition_point(|range| *range.end() < eid);
        self.ranges.get(next).is_some_and(|range| range.contains(&eid))
    }
}

impl FromIterator<RangeInclusive<Eid>> for Events {
    fn from_iter<I: IntoIterator<Item = RangeInclusive<Eid>>>(ranges: I) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|range| !range.is_empty()).collect();
        ranges.sort_by_key(|range| *range.start());
        ranges.dedup_by(|later, earlier| {
            let touches = *later.start() <= earlier.end().saturating_add(1);
            if touches {
                *earlier = *earlier.start()..=*earlier.end().max(later.end());
            }
            touches
        });
        Self { ranges }
    }
}

impl FromIterator<Eid> for Events {
    fn from_iter<I: IntoIterator<Item = Eid>>(events: I) -> Self {
        events.into_iter().map(|eid| eid..=eid).collect()
    }
}

impl From<RangeInclusive<Eid>> for Events {
    fn from(range: RangeInclusive<Eid>) -> Self {
        [range].into_iter().collect()
    }
}

impl FromStr for Events {
    type Err = NotEvents;

    fn from_str(text: &str) -> Result<Self, NotEvents> {
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            Some(first.trim().parse::<Eid>().ok()?..=last.trim().parse().ok()?).filter(|range| !range.is_empty())
        };
        let parts = text.split(',').map(str::trim).filter(|part| !part.is_empty());
        parts.map(|part| range(part).ok_or_else(|| NotEvents(part.chars().take(40).collect()))).collect()
    }
}

impl TryFrom<String> for Events {
    type Error = NotEvents;

    fn try_from(text: String) -> Result<Self, NotEvents> {
        text.parse()
    }
}

impl fmt::Display for Events {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, range) in self.ranges.iter().enumerate() {
            write!(out, "{}{}", if index == 0 { "" } else { "," }, range.start())?;
            if range.start() != range.end() {
                write!(out, "-{}", range.end())?;
            }
        }
        Ok(())
    }
}

impl From<Events> for String {
    fn from(events: Events) -> Self {
        events.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_sorted_and_joined() {
        let events: Events = " 130-140, 120,135-141 ,142,4294967295".parse().unwrap();
        assert_eq!(events.to_string(), "120,130-142,4294967295");
        assert_eq!(events.count(), 15);
        assert_eq!([119, 120, 121, 142, 143].map(|eid| events.contains(eid)), [false, true, false, true, false]);
    }

    #[test]
    fn a_mistake_is_quoted() {
        for part in ["9-3", "x", "-4", "1-2-3", "4294967296"] {
            assert_eq!(format!("1,{part}").parse::<Events>(), Err(NotEvents(part.into())));
        }
    }
}
