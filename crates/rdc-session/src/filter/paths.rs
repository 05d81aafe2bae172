//! Rows of the state and constants of the shaders, by their paths: `state.viewport[2]`, `constant.lights[2].colour.r`.

use std::collections::BTreeSet;

use rdc_views::{
    pipeline::Row,
    shader::{Block, Constant},
};

use super::{
    numbers::{as_shown, plain},
    value::{Value, Values},
};

/// The values of every row at `path`. A binding and its sampler can share one.
pub fn row_values(rows: &[Row], path: &str) -> Values {
    let at_path = |row: &Row| row_names(row).find_map(|name| component(values_of(row), path.strip_prefix(&name)?));
    rows.iter().filter_map(at_path).reduce(|all, more| [all, more].concat())
}

/// `Set 0, binding 1` is `set_0_binding_1`.
pub fn row_names(row: &Row) -> impl Iterator<Item = String> {
    [&row.name].into_iter().chain(&row.shader_name).chain(&row.aliases).map(|name| {
        let words = name.split(|character: char| !character.is_alphanumeric() && character != '_');
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_lowercase()
    })
}

fn values_of(row: &Row) -> Vec<Value> {
    let numbers: Option<Vec<_>> = row.value.split(", ").map(|part| plain(part).map(Value::Number)).collect();
    let own = match &*row.value {
        "" => Vec::new(),
        "on" | "off" => vec![Value::Flag(row.value == "on")],
        text => numbers.unwrap_or_else(|| vec![Value::Text(text.into())]),
    };
    row.resource.iter().map(|resource| Value::Resource(resource.id)).chain(own).collect()
}

/// All of `values` for an empty `selector`, and one for such as `[2]`, `.z` or `.b`.
fn component(values: Vec<Value>, selector: &str) -> Values {
    let index = match selector.as_bytes() {
        [] => return Some(values),
        [b'.', letter] => b"xyzwrgba".iter().position(|known| known == letter)? % 4,
        _ => selector.strip_prefix('[')?.strip_suffix(']')?.parse().ok()?,
    };
    Some(vec![values.into_iter().nth(index)?])
}

/// The numbers at or under `path`, which may begin with the block's name.
pub fn constant_values(block: &Block, path: &str) -> Values {
    among(&block.constants, path).or_else(|| under(&block.constants, &[], path.strip_prefix(&block.name)?))
}

fn among(constants: &[Constant], path: &str) -> Values {
    constants.iter().find_map(|it| under(&it.members, &it.values, path.strip_prefix(&it.name)?))
}

/// `rest` follows the name of what has these members or numbers.
fn under(members: &[Constant], numbers: &[f64], rest: &str) -> Values {
    if members.is_empty() {
        return component(numbers.iter().map(|&number| Value::Number(as_shown(number))).collect(), rest);
    }
    match rest.chars().next() {
        None => Some(members.iter().filter_map(|it| under(&it.members, &it.values, "")).flatten().collect()),
        Some('.') => among(members, &rest[1..]),
        Some('[') => among(members, rest),
        Some(_) => None,
    }
}

/// Adds the paths of some constants. The first element of an array stands for all.
pub fn constant_names(constants: &[Constant], parent: &str, names: &mut BTreeSet<String>) {
    for constant in constants.iter().filter(|it| !it.name.starts_with('[') || it.name == "[0]") {
        let path = constant.path_in(parent);
        constant_names(&constant.members, &path, names);
        names.insert(path);
    }
}
