//! The names in a filter, each with the nearest valid one where it names nothing.

use std::collections::BTreeSet;

use rdc_core::{ResourceId, frame::Kind};

use crate::{
    Session,
    filter::{
        Counters, Reader,
        condition::is_same_text,
        fields::{CONSTANT_PREFIX, Operand, ROW_PREFIX},
        mistake::{Slip, nearest},
        numbers::plain,
        paths,
        subject::Subject,
        syntax::{Comparison, Relation},
        tokens::{Form, Token, spell},
    },
};

pub fn operand(session: &Session, name: &Token) -> Result<Operand, Slip> {
    let Some(operand) = Operand::named(&name.text) else {
        let prefix = name
            .text
            .split_once('.')
            .and_then(|(first, path)| Some(format!("{}{path}", nearest(first, [ROW_PREFIX, CONSTANT_PREFIX])?)));
        let nearest = prefix.or_else(|| nearest(&name.text, Operand::names()).map(String::from));
        return Err(name.slip(format!("there is no field called {}", name.text)).suggest(nearest));
    };
    let (what, prefix, path, known) = match &operand {
        Operand::Row(path) => {
            let look = |subject: &Subject, known: &mut BTreeSet<_>| {
                known.extend(subject.rows().iter().flat_map(paths::row_names));
                paths::row_values(subject.rows(), path).is_some()
            };
            ("row", ROW_PREFIX, path, paths_unless_found(session, look))
        }
        Operand::Constant(path) => {
            let look = |subject: &Subject, known: &mut BTreeSet<_>| {
                subject.blocks().iter().any(|block| {
                    let parent = if path.starts_with(&format!("{}.", block.name)) { &*block.name } else { "" };
                    paths::constant_names(&block.constants, parent, known);
                    paths::constant_values(block, path).is_some()
                })
            };
            ("constant", CONSTANT_PREFIX, path, paths_unless_found(session, look))
        }
        Operand::Listed(_) | Operand::Hardware(_) => return Ok(operand),
    };
    let Some(known) = known else { return Ok(operand) };
    let nearest = nearest(path, known).map(|path| format!("{prefix}{path}"));
    Err(name.slip(format!("no draw or dispatch has a {what} called {path}")).suggest(nearest))
}

/// `look` says whether an event has a path, and adds those that it does have. The result is `None` if any has it.
fn paths_unless_found(
    session: &Session,
    look: impl Fn(&Subject, &mut BTreeSet<String>) -> bool,
) -> Option<BTreeSet<String>> {
    let counters = Counters::default();
    let reader = Reader::new(session, &counters);
    let mut known = BTreeSet::new();
    let is_found = session.frame().actions().iter().any(|action| look(&reader.subject(action.eid), &mut known));
    (!is_found).then_some(known)
}

/// The resources with an ID or a name, in any case. A view stands for what it shows. Quotes make a number a name.
pub fn resources(session: &Session, name: &Token) -> Result<BTreeSet<ResourceId>, Slip> {
    let all = session.resources();
    if let Some(number) = plain(&name.text).filter(|number| name.form == Form::Word && number.fract() == 0.0) {
        let id = ResourceId(name.text.parse().unwrap_or(number as u64));
        // A capture can use a resource that it never creates.
        if all.get(id).is_none() && session.usage().uses(id).is_empty() {
            return Err(name.slip(format!("no resource has the ID {}", name.text)));
        }
        return Ok([session.initial_contents().resolve(id)].into());
    }
    let wanted = name.text.to_lowercase();
    let named = resources_where(session, |name| name == wanted);
    if named.is_empty() {
        let nearest = nearest(&name.text, all.iter().map(|resource| all.name(resource.id))).map(|name| spell(&name));
        return Err(name.slip(format!("no resource is called {}", name.text)).suggest(nearest));
    }
    Ok(named)
}

/// `is_wanted` is given each name in lower case.
pub fn resources_where(session: &Session, is_wanted: impl Fn(&str) -> bool) -> BTreeSet<ResourceId> {
    let (all, contents) = (session.resources(), session.initial_contents());
    let named = all.iter().filter(|resource| is_wanted(&all.name(resource.id).to_lowercase()));
    named.map(|resource| contents.resolve(resource.id)).collect()
}

/// A note on a marker or a call that the frame lacks. It is no mistake, because a script may check for just that.
pub fn unknown_text(session: &Session, field: &Operand, relation: &Relation) -> Option<String> {
    let (Operand::Listed(field), Relation::Compares(Comparison::Equal, typed)) = (field, relation) else { return None };
    let frame = session.frame();
    match field.name {
        "marker" => {
            let regions = frame.actions().iter().filter(|action| action.kind == Kind::Region);
            let all = || RegionNames(regions.map(|region| session.event_name(region.eid)).collect());
            lack("region", typed, &session.lasting.get(all).0)
        }
        "name" => {
            let all = || EventNames((1..=frame.last_eid()).map(|eid| session.event_name(eid)).collect());
            lack("event", typed, &session.lasting.get(all).0)
        }
        _ => None,
    }
}

struct RegionNames(BTreeSet<String>);

struct EventNames(BTreeSet<String>);

fn lack(what: &str, typed: &Token, known: &BTreeSet<String>) -> Option<String> {
    let wanted = typed.text.to_lowercase();
    if known.iter().any(|name| is_same_text(&wanted, name)) {
        return None;
    }
    let advice = nearest(&typed.text, known).map(|name| format!(". Did you mean {}?", spell(name)));
    Some(format!("no {what} is called {}{}", typed.text, advice.unwrap_or_default()))
}
