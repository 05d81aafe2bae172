//! Which of a diff's findings a filter keeps.

use super::{Change, Detail, Problem};
use crate::text::Words;

impl Change {
    /// The details that have all of `words`, in themselves or in the change's title. `None` if nothing has.
    pub fn matching_details(&self, words: &Words) -> Option<Vec<&Detail>> {
        let location = self.location();
        let title = [self.summary.as_str(), &location];
        let matches = |detail: &&Detail| {
            let mut texts = title.to_vec();
            texts.push(&detail.name);
            texts.extend([&detail.a, &detail.b].into_iter().flatten().map(String::as_str));
            texts.extend(detail.lines.iter().map(|line| line.text.as_str()));
            words.are_in(&texts)
        };
        let details: Vec<_> = self.details.iter().filter(matches).collect();
        (!details.is_empty() || words.are_in(&title)).then_some(details)
    }
}

impl Problem {
    pub fn matches(&self, words: &Words) -> bool {
        words.are_in(&[&self.summary, &self.text])
    }
}
