//! A budget as a TOML file. It is read from the parser's own tree, which keeps the place of every key and value.

use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{
    Budget, Limit, MarkerBudget, Relation, find_measure,
    mistake::{Mistake, Piece},
};
use crate::cli::gates::measure::Measure;

pub const VERSION: u64 = 1;
pub const VERSION_KEY: &str = "rdscope_budget";

type Value<'a> = Spanned<DeValue<'a>>;
type Entry<'a> = (Piece<'a>, &'a Value<'a>);

pub fn read(text: &str, budget: &mut Budget) -> Result<(), Mistake> {
    let document = DeTable::parse(text)
        .map_err(|error| Mistake { offset: error.span().unwrap_or_default().start, message: error.message().into() })?;
    let sections = entries_of(document.get_ref());
    // A newer format can have keys that would pass for misspelt ones.
    if let Some((_, version)) = sections.iter().find(|(key, _)| key.text == VERSION_KEY) {
        check_version(version)?;
    }
    let size = |it: &Budget| it.frame.len() + it.markers.len() + it.enforced.len() + it.off.len();
    let size_before = size(budget);
    for (key, value) in sections {
        match key.text {
            VERSION_KEY => {}
            "frame" => budget.frame.extend(limits(entries(value)?, "", |_| true)?),
            "markers" => {
                for (pattern, table) in entries(value)? {
                    budget.markers.push(marker(pattern, table)?);
                }
            }
            "rules" => rules(value, budget)?,
            _ if find_measure(key).is_ok() => return Err(key.mistake("a limit stands under [frame] or [markers.NAME]")),
            _ => return Err(key.unknown("key", [VERSION_KEY, "frame", "markers", "rules"])),
        }
    }
    if size(budget) == size_before {
        return Err(Mistake { offset: 0, message: "this budget has no limit and no rule".into() });
    }
    Ok(())
}

fn check_version(version: &Value) -> Result<(), Mistake> {
    match whole_number(version) {
        Some(1..=VERSION) => Ok(()),
        Some(newer @ 1..) => Err(mistake(
            version,
            format!("this budget is in format {newer}. This rdscope reads formats up to {VERSION}: update it"),
        )),
        _ => Err(mistake(version, format!("this is the number of the format: {VERSION}"))),
    }
}

fn marker(pattern: Piece, table: &Value) -> Result<MarkerBudget, Mistake> {
    let mut is_optional = false;
    let mut bounds = Vec::new();
    for (key, value) in entries(table)? {
        if key.text == "optional" {
            is_optional = value.get_ref().as_bool().ok_or_else(|| mistake(value, "this is true or false"))?;
        } else if Measure::all().any(|measure| measure.name == key.text) || key.text.starts_with("changes") {
            bounds.push((key, value));
        } else {
            let measures = Measure::all().filter(Measure::is_of_markers).map(|measure| measure.name);
            return Err(key.unknown("measure", measures.chain(["optional"])));
        }
    }
    Ok(MarkerBudget { pattern: pattern.text.into(), is_optional, limits: limits(bounds, "", Measure::is_of_markers)? })
}

/// TOML makes a table of a name with a dot, such as `changes.shaders`. `prefix` has the parts before these entries.
fn limits(bounds: Vec<Entry>, prefix: &str, applies: fn(&Measure) -> bool) -> Result<Vec<Limit>, Mistake> {
    let mut found = Vec::new();
    for (key, value) in bounds {
        let name = format!("{prefix}{}", key.text);
        if let Some(parts) = value.get_ref().as_table().filter(|parts| !parts.is_empty()) {
            found.extend(limits(entries_of(parts), &format!("{name}."), applies)?);
            continue;
        }
        let measure = find_measure(Piece { text: &name, ..key })?;
        if !applies(&measure) {
            return Err(key.mistake(format!("only the whole frame has {name}. A marker's memory is memory_bytes")));
        }
        for bound in one_or_many(value)? {
            found.push(limit(measure, bound)?);
        }
    }
    Ok(found)
}

fn limit(measure: Measure, bound: &Value) -> Result<Limit, Mistake> {
    match (whole_number(bound), string(bound)) {
        (Some(amount), _) => Ok(Limit { measure, relation: Relation::AtMost, amount }),
        (_, Some(text)) => Limit::parse(measure, text),
        _ => Err(mistake(bound, "a limit is a whole number from 0 up, or a string such as \"256 MiB\" or \">= 1\"")),
    }
}

fn rules(table: &Value, budget: &mut Budget) -> Result<(), Mistake> {
    for (key, names) in entries(table)? {
        let list = match key.text {
            "enforce" => &mut budget.enforced,
            "off" => &mut budget.off,
            _ => return Err(key.unknown("key", ["enforce", "off"])),
        };
        for name in items(names) {
            let name = string(name).ok_or_else(|| mistake(name, "a rule's name is a string"))?;
            rdc_check::require_rule(name.text).map_err(|fault| name.mistake(fault.to_string()))?;
            list.push(name.text.into());
        }
    }
    Ok(())
}

fn entries<'a>(table: &'a Value) -> Result<Vec<Entry<'a>>, Mistake> {
    let misplaced = || mistake(table, "a table is needed here, such as [frame], [markers.\"Shadows\"] or [rules]");
    table.get_ref().as_table().map(entries_of).ok_or_else(misplaced)
}

/// In the file's order.
fn entries_of<'a>(table: &'a DeTable) -> Vec<Entry<'a>> {
    let mut entries: Vec<Entry> =
        table.iter().map(|(key, value)| (Piece { text: key.get_ref(), offset: key.span().start }, value)).collect();
    entries.sort_by_key(|(key, _)| key.offset);
    entries
}

/// An array's items, or else the value itself.
fn items<'a>(value: &'a Value<'a>) -> &'a [Value<'a>] {
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |array| array)
}

fn one_or_many<'a>(value: &'a Value<'a>) -> Result<&'a [Value<'a>], Mistake> {
    Some(items(value)).filter(|items| !items.is_empty()).ok_or_else(|| mistake(value, "this array has no limit"))
}

fn whole_number(value: &Value) -> Option<u64> {
    let integer = value.get_ref().as_integer()?;
    u64::from_str_radix(integer.as_str(), integer.radix()).ok()
}

fn string<'a>(value: &'a Value) -> Option<Piece<'a>> {
    // Its text begins after the quote.
    Some(Piece { text: value.get_ref().as_str()?, offset: value.span().start + 1 })
}

fn mistake(value: &Value, message: impl Into<String>) -> Mistake {
    Mistake { offset: value.span().start, message: message.into() }
}
