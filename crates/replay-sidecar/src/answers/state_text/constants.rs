//! Blocks of constants as text. Long arrays, repeated blocks and unused ones are folded.

use std::slice;

use rdc_views::{
    shader::{Block, Constant, ShaderConstants, rows::NonFinite},
    text::counted,
};

use super::{Folded, Style, align, heading};

/// An array with more values than this is folded.
const MOST_VALUES: usize = 16;
/// A folded array begins with as many elements as hold so many values, and with one at least.
const LEADING_VALUES: usize = 4;
/// It also shows so many of its elements that have changed, and so many of those that are not finite.
const NOTABLE_ELEMENTS: usize = 3;

type Rows = Vec<Vec<String>>;

impl Style {
    pub fn constants(&self, shaders: &[ShaderConstants]) -> Folded {
        let mut folded = Folded::default();
        // The blocks so far, each with its stage's name and its rows.
        let mut listed: Vec<(&Block, &str, Rows)> = Vec::new();
        for (stage, block) in shaders.iter().flat_map(|it| it.blocks.iter().map(|block| (it.stage, block))) {
            let stage = stage.name_in(self.api);
            let slot = if block.slot.is_empty() { String::new() } else { format!(" ({})", block.slot) };
            let title = format!("{stage} constants: {}{slot}", block.name);
            if block.unused && !self.lists_unused && self.search.is_empty() {
                folded.lines.extend(heading(&format!("{title}: unused")));
                folded.unused_blocks += 1;
                continue;
            }
            let mut lister = Lister { style: self, rows: Rows::new(), hidden_values: 0 };
            lister.search(&block.constants, &block.name);
            if lister.rows.is_empty() && !self.search.is_empty() {
                continue;
            }
            // Values that are folded away could differ, unless both blocks are the same bytes of one buffer.
            let is_comparable = lister.hidden_values == 0 || block.buffer.is_some();
            let is_same = |(other, _, rows): &&(&Block, &str, Rows)| {
                (&other.name, other.buffer, &other.caveats, rows)
                    == (&block.name, block.buffer, &block.caveats, &lister.rows)
            };
            if let Some((_, first_stage, _)) =
                listed.iter().find(is_same).filter(|_| is_comparable && !self.is_unfolded)
            {
                folded.lines.extend(heading(&format!("{title}: as in the {} stage", first_stage.to_lowercase())));
                continue;
            }
            folded.lines.extend(heading(&title));
            folded.lines.extend(align(&[], lister.rows.iter().cloned()));
            folded.lines.extend(align(&[], block.caveats.iter().map(|caveat| vec![format!("  {caveat}")])));
            folded.hidden_values += lister.hidden_values;
            listed.push((block, stage, lister.rows));
        }
        folded
    }
}

/// Makes the rows of one block.
struct Lister<'a> {
    style: &'a Style,
    rows: Rows,
    hidden_values: usize,
}

impl Lister<'_> {
    fn search(&mut self, constants: &[Constant], block: &str) {
        match self.style.search.to_lowercase().as_str() {
            "" => self.members(constants, 1),
            wanted => self.find(constants, block, "", wanted),
        }
    }

    /// Lists the outermost constants that match, under their whole paths.
    fn find(&mut self, constants: &[Constant], block: &str, parent: &str, wanted: &str) {
        for constant in constants {
            let path = constant.path_in(parent);
            if format!("{block}.{path}").to_lowercase().contains(wanted) {
                self.constant(&path, constant, 1);
            } else {
                self.find(&constant.members, block, &path, wanted);
            }
        }
    }

    fn constant(&mut self, name: &str, constant: &Constant, depth: usize) {
        let indent = "  ".repeat(depth);
        self.rows.push(vec![format!("{indent}{name}"), constant.type_name.clone(), constant.text.clone()]);
        if let Some(was) = &constant.was {
            let set_at = constant.set_at.filter(|&eid| eid > 0).map(|eid| format!("  (set at {})", self.style.id(eid)));
            self.rows.push(vec![format!("{indent}*"), "was".into(), format!("{was}{}", set_at.unwrap_or_default())]);
        }
        self.members(&constant.members, depth + 1);
    }

    fn members(&mut self, members: &[Constant], depth: usize) {
        let is_array = members.first().is_some_and(|first| first.name.starts_with('['));
        let folds = is_array && !self.style.is_unfolded && self.style.search.is_empty();
        if !folds || value_count(members) <= MOST_VALUES {
            return members.iter().for_each(|member| self.constant(&member.name, member, depth));
        }
        let mut next = 0;
        for place in shown_places(members) {
            self.fold(&members[next..place], depth);
            self.constant(&members[place].name, &members[place], depth);
            next = place + 1;
        }
        self.fold(&members[next..], depth);
    }

    /// One row in place of some neighbouring elements.
    fn fold(&mut self, elements: &[Constant], depth: usize) {
        let name = match elements {
            [] => return,
            [only] => only.name.clone(),
            [first, .., last] => format!("{} … {}", first.name, last.name),
        };
        let changed = elements.iter().filter(|element| element.changed).count();
        let non_finite = elements.iter().filter(|element| is_non_finite(element)).count();
        let mut text = format!("{} folded", counted(elements.len() as u64, "element", "elements"));
        for (count, remark) in [(changed, "changed"), (non_finite, "with NaN or infinity")] {
            if count > 0 {
                text += &format!(", {count} {remark}");
            }
        }
        self.rows.push(vec![format!("{}{name}", "  ".repeat(depth)), String::new(), text]);
        self.hidden_values += value_count(elements);
    }
}

/// The places of the elements that a folded array shows, in order.
fn shown_places(elements: &[Constant]) -> Vec<usize> {
    let leading = (LEADING_VALUES / value_count(&elements[..1])).clamp(1, elements.len());
    let later = leading..elements.len();
    let mut places: Vec<_> = (0..leading).collect();
    places.extend(later.clone().filter(|&place| elements[place].changed).take(NOTABLE_ELEMENTS));
    places.extend(later.filter(|&place| is_non_finite(&elements[place])).take(NOTABLE_ELEMENTS));
    places.sort_unstable();
    places.dedup();
    places
}

fn is_non_finite(constant: &Constant) -> bool {
    NonFinite::among(slice::from_ref(constant)) != NonFinite::default()
}

/// A vector or a matrix counts as one.
fn value_count(constants: &[Constant]) -> usize {
    constants.iter().map(|constant| value_count(&constant.members).max(1)).sum()
}
