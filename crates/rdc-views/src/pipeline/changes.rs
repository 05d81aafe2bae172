//! Marks what differs from the previous action: new values, new rows, and rows that have gone.

use std::collections::{BTreeMap, BTreeSet};

use super::{Row, Section, Subject};

/// Both have the same subjects, in the same order.
pub fn mark(sections: &mut [Section], before: &[Section]) {
    for (section, before) in sections.iter_mut().zip(before) {
        mark_rows(&mut section.rows, &before.rows);
        // A target that has gone takes its blending with it, which is no change of its own.
        if section.subject.has_objects() || section.subject == Subject::Viewports {
            section.removed = removed(&section.rows, &before.rows);
        }
    }
}

fn mark_rows(rows: &mut [Row], before: &[Row]) {
    // Several of GL's uniforms can name one unit, and several of its shaders one stage.
    let mut by_slot = BTreeMap::<_, Vec<_>>::new();
    for row in before {
        by_slot.entry(&row.name).or_default().push(row);
    }
    for row in rows {
        let old = by_slot.get(&row.name).map_or(&[][..], Vec::as_slice);
        row.changed = !old.iter().any(|old| old.resource == row.resource && old.value == row.value);
        row.was = old.first().filter(|_| row.changed).map(|old| old.text());
    }
}

fn removed(rows: &[Row], before: &[Row]) -> Vec<Row> {
    let mut seen: BTreeSet<_> = rows.iter().map(|row| &row.name).collect();
    let gone = before.iter().filter(|old| !old.unused && seen.insert(&old.name));
    let as_removed = |old: &Row| Row {
        resource: None,
        has_code: false,
        stage: None,
        value: "no longer in use".into(),
        problem: None,
        changed: true,
        was: Some(old.text()),
        ..old.clone()
    };
    gone.map(as_removed).collect()
}
