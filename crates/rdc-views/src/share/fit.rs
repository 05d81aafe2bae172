//! Drops what a link has no room for, in the order that `docs/sharing.md` states.

use std::cmp::Reverse;

use super::{
    Base, Handover, Summary, link,
    report::MOST_REPORT_BYTES,
    summary::{MOST_ROWS, Row},
};

/// The most characters in a short link, its base included. It fits a chat message.
pub const SHORT_LINK: usize = 2000;
/// Even rows that differ only in their IDs take more than a character each.
const MOST_SHORT_ROWS: usize = SHORT_LINK;
const SHORT_NAME_BYTES: usize = 96;
const LONG_NAME_BYTES: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// At most [`SHORT_LINK`] characters.
    #[default]
    Short,
    /// With the thumbnail, the actions and the counters.
    Long,
}

impl Summary {
    /// A link, and exactly what it holds.
    pub fn link(&self, base: &Base, form: Form) -> (String, Self) {
        let (whole, longest, most_rows) = match form {
            Form::Short => (self.clone().outline().clipped(SHORT_NAME_BYTES), SHORT_LINK, MOST_SHORT_ROWS),
            Form::Long => (self.clone().clipped(LONG_NAME_BYTES), link::LONGEST, MOST_ROWS),
        };
        let address = |summary: &Self| link::encode(summary).map(|fragment| format!("{base}#{fragment}"));
        let fits = |summary: &Self| address(summary).is_some_and(|link| link.len() <= longest);
        let kept = whole.with_handover_that(fits).largest(most_rows, fits);
        (address(&kept).unwrap_or_default(), kept)
    }

    /// As much of it as a report file holds.
    pub fn for_report(&self) -> Self {
        let whole = self.clone().clipped(LONG_NAME_BYTES);
        whole.largest(MOST_ROWS, |summary| summary.report().len() as u64 <= MOST_REPORT_BYTES)
    }

    pub fn without_thumbnail(mut self) -> Self {
        self.left_out.thumbnail |= !std::mem::take(&mut self.thumbnail).is_empty();
        self
    }

    /// Without the thumbnail, the counters and the actions.
    fn outline(mut self) -> Self {
        self.left_out.counters |= !std::mem::take(&mut self.columns).is_empty();
        self.drop_rows(|_, row| !row.is_marker);
        self.tree.iter_mut().for_each(|row| row.values.clear());
        self.without_thumbnail()
    }

    fn clipped(mut self, bytes: usize) -> Self {
        let facts = [&mut self.api, &mut self.renderdoc].into_iter();
        let texts = facts
            .chain([&mut self.program, &mut self.gpu, &mut self.measured_on].into_iter().flatten())
            .chain(self.selection.iter_mut().flat_map(|it| [&mut it.name, &mut it.view]))
            .chain(self.passes.iter_mut().map(|pass| &mut pass.name))
            .chain(self.columns.iter_mut().flat_map(|it| [&mut it.name, &mut it.unit]))
            .chain(self.tree.iter_mut().map(|row| &mut row.name));
        for text in texts.chain([&mut self.fingerprint]).filter(|text| text.len() > bytes) {
            text.truncate(text.floor_char_boundary(bytes - '…'.len_utf8()));
            text.push('…');
            self.left_out.long_names = true;
        }
        self
    }

    /// Shrinks the view and the note, only if they do not fit even with no passes and no rows.
    fn with_handover_that(self, fits: impl Fn(&Self) -> bool) -> Self {
        let mut bare = self.largest(0, |_| false);
        while !fits(&bare) && bare.handover.as_mut().is_some_and(Handover::shrink) {}
        Self { handover: bare.handover, ..self }
    }

    /// The summary with the most passes and rows that `fits`. Every pass counts for more than any row.
    fn largest(&self, most_rows: usize, fits: impl Fn(&Self) -> bool) -> Self {
        let ranks = self.ranks();
        let keeping = |count: usize| {
            let (mut kept, passes) = (self.clone(), count.min(self.passes.len()));
            kept.left_out.passes = kept.left_out.passes.saturating_add(kept.passes.drain(passes..).len() as u32);
            kept.drop_rows(|at, _| ranks[at] >= count - passes);
            kept
        };
        if self.tree.len() > most_rows {
            return keeping(self.passes.len() + most_rows).largest(most_rows, fits);
        }
        let (mut fitting, mut too_many) = (0, self.passes.len() + self.tree.len() + 1);
        let mut count = too_many - 1;
        while count > fitting {
            *(if fits(&keeping(count)) { &mut fitting } else { &mut too_many }) = count;
            count = fitting.midpoint(too_many);
        }
        keeping(fitting)
    }

    /// Each row's place in the order of keeping. A parent always comes before its children.
    fn ranks(&self) -> Vec<usize> {
        let selected = self.selection.as_ref().map_or(0, |selection| selection.eid);
        let mut path: Vec<usize> = Vec::new();
        for (at, row) in self.tree.iter().enumerate().take_while(|(_, row)| row.eid <= selected) {
            path.truncate(row.depth.into());
            path.push(at);
        }
        let mut order: Vec<_> = (0..self.tree.len()).collect();
        order.sort_by_cached_key(|at| {
            let row = &self.tree[*at];
            (path.binary_search(at).is_err(), !row.is_marker, row.depth, Reverse(row.work))
        });
        let mut ranks = vec![0; order.len()];
        order.into_iter().enumerate().for_each(|(rank, at)| ranks[at] = rank);
        ranks
    }

    fn drop_rows(&mut self, is_dropped: impl Fn(usize, &Row) -> bool) {
        for (at, row) in std::mem::take(&mut self.tree).into_iter().enumerate() {
            match (is_dropped(at, &row), row.is_marker) {
                (false, _) => self.tree.push(row),
                (true, true) => self.left_out.markers = self.left_out.markers.saturating_add(1),
                (true, false) => self.left_out.actions = self.left_out.actions.saturating_add(1),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{
        super::{Pass, Selection, base, open},
        *,
    };

    /// Text that does not compress.
    fn noise(seed: u32, length: u32) -> String {
        let hash = |at: u32| twox_hash::XxHash64::oneshot(seed.into(), &at.to_le_bytes());
        (0..length).map(|at| char::from(hash(at) as u8 % 128)).collect()
    }

    /// Twenty regions with twenty regions in each, and a draw in each of those.
    fn large() -> Summary {
        let depths = (0..20).flat_map(|_| [0].into_iter().chain([1, 2].repeat(20)));
        let row = |(eid, depth)| Row { eid, depth, is_marker: depth < 2, name: noise(eid, 8), ..Row::default() };
        Summary {
            tree: (1..).zip(depths).map(row).collect(),
            passes: vec![Pass { eid: 1, name: "Shadows".into(), seconds: 1e-3 }],
            selection: Some(Selection { eid: 820, ..Selection::default() }),
            thumbnail: vec![1; 100],
            ..Summary::default()
        }
    }

    #[test]
    fn a_short_link_keeps_the_top_and_the_way_to_the_selection() {
        let (link, kept) = large().link(&"https://example.org/".parse().unwrap(), Form::Short);
        assert!((SHORT_LINK - 50..=SHORT_LINK).contains(&link.len()), "{}", link.len());
        assert_eq!(open(&link).unwrap(), kept);
        assert_eq!(kept.tree.iter().filter(|row| row.depth == 0).count(), 20);
        assert_eq!(kept.tree.last().unwrap().eid, 819);
        assert_eq!((kept.passes.len(), kept.left_out.actions, kept.left_out.thumbnail), (1, 400, true));
        assert_eq!(kept.left_out.markers as usize, 420 - kept.tree.len());
    }

    #[test]
    fn a_long_link_keeps_everything() {
        let (link, _) = large().link(&"https://example.org/".parse().unwrap(), Form::Long);
        assert_eq!(open(&link).unwrap(), large());
    }

    #[test]
    fn a_view_and_a_note_outrank_the_tree_and_are_cut_only_to_fit() {
        let base = "https://example.org/".parse().unwrap();
        let link = |note: &str, filter: String| {
            let mut viewpoint = Selection { eid: 7, view: "state".into(), ..Selection::default() }.viewpoint();
            viewpoint.settings.extend([("picture.pin".into(), [3, 4].into()), ("state.filter".into(), filter.into())]);
            let summary = Summary { handover: Some(Handover::new(Some(&viewpoint), note, None)), ..large() };
            let (link, kept) = summary.link(&base, Form::Short);
            assert!(link.len() <= SHORT_LINK && link.contains("#share=2."));
            assert_eq!(open(&link).unwrap(), kept);
            kept.handover.unwrap()
        };
        let whole = link("The shadow ends here.", "depth".into());
        assert_eq!(
            (whole.note.as_str(), whole.settings().len(), whole.is_note_cut),
            ("The shadow ends here.", 2, false)
        );

        let long_note = format!("Note {}.", noise(1, 5000));
        let cut = link(&long_note, "depth".into());
        assert!(cut.is_note_cut && cut.note.len() > 1000 && long_note.starts_with(&cut.note));
        assert_eq!(cut.settings_left_out, 0);

        let trimmed = link("Short", noise(2, 5000));
        assert_eq!((trimmed.note.as_str(), trimmed.settings_left_out), ("Short", 1));
        assert_eq!(trimmed.settings(), [("picture.pin".into(), [3, 4].into())]);
    }

    #[test]
    fn the_longest_base_and_names_still_fit() {
        let text = |seed| noise(seed, 5000);
        let summary = Summary {
            fingerprint: text(0),
            api: text(1),
            renderdoc: text(2),
            program: Some(text(3)),
            gpu: Some(text(4)),
            measured_on: Some(text(5)),
            selection: Some(Selection { eid: 1, name: text(6), view: text(7) }),
            passes: (10..20).map(|eid| Pass { eid, name: text(eid), seconds: 1.0 }).collect(),
            ..large()
        };
        let base = format!("{:a<1$}", "https://example.org/", base::LONGEST).parse().unwrap();
        let (link, kept) = summary.link(&base, Form::Short);
        assert!(link.len() <= SHORT_LINK && kept.left_out.long_names && kept.left_out.passes > 0);
        assert_eq!(open(&link).unwrap(), kept);
    }
}
