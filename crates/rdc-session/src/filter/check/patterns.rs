//! What the right side of a test means for a field of each type.

use super::names;
use crate::{
    Session,
    filter::{
        condition::Pattern,
        fields::{Operand, Type},
        mistake::{Slip, nearest},
        numbers::{self, Quantity},
        syntax::{
            Comparison::Equal,
            Relation::{self, Between, Compares, Contains},
        },
        tokens::{Form, Token},
    },
};

/// A value that fits any of the patterns passes the test.
pub fn of(session: &Session, of: Type, operator: &Token, relation: &Relation) -> Result<Vec<Pattern>, Slip> {
    let pattern = match (of, relation) {
        (Type::Any, Compares(Equal, value)) => return Ok(every_reading(session, value)),
        (Type::Any, Contains(part)) => return Ok(vec![text_with(part), resources_with(session, part)]),
        (Type::Any, _) => return self::of(session, Type::Number(Quantity::Unknown), operator, relation),

        (Type::Number(quantity), Compares(comparison, bound)) => Pattern::Number(*comparison, number(bound, quantity)?),
        (Type::Number(quantity), Between(first, last)) => match (number(first, quantity)?, number(last, quantity)?) {
            (least, most) if least <= most => Pattern::Between(least, most),
            _ => return Err(Slip::new(first.span.start..last.span.end, "this range runs backwards")),
        },
        (Type::Flag, Compares(Equal, value)) => Pattern::Flag(flag(value)?),
        (Type::Text, Compares(Equal, value)) => Pattern::Text(value.text.to_lowercase()),
        (Type::Choice(choices), Compares(Equal, value)) => Pattern::Text(choice(value, choices)?),
        (Type::Resource, Compares(Equal, name)) => Pattern::Resources(names::resources(session, name)?),
        (Type::Text | Type::Choice(_), Contains(part)) => text_with(part),
        (Type::Resource, Contains(part)) => resources_with(session, part),

        (_, Contains(_)) => return Err(operator.slip("this field holds no text").suggest(Some("=="))),
        (_, Compares(..)) => return Err(operator.slip("only numbers have an order").suggest(Some("=="))),
        (_, Between(first, last)) => {
            return Err(Slip::new(first.span.start..last.span.end, "only numbers have ranges"));
        }
    };
    Ok(vec![pattern])
}

/// For a row or a constant, whose type can differ from one event to the next.
fn every_reading(session: &Session, value: &Token) -> Vec<Pattern> {
    let number = numbers::parse(value, Quantity::Unknown).ok().map(|number| Pattern::Number(Equal, number));
    let flag = flag(value).ok().map(Pattern::Flag);
    let resources = names::resources(session, value).ok().map(Pattern::Resources);
    [Some(Pattern::Text(value.text.to_lowercase())), number, flag, resources].into_iter().flatten().collect()
}

fn text_with(part: &Token) -> Pattern {
    Pattern::Part(part.text.to_lowercase())
}

fn resources_with(session: &Session, part: &Token) -> Pattern {
    let part = part.text.to_lowercase();
    Pattern::Resources(names::resources_where(session, |name| name.contains(&part)))
}

/// A word in a number's place may be a misspelt field.
fn number(value: &Token, quantity: Quantity) -> Result<f64, Slip> {
    let is_name = value.form == Form::Word && value.text.starts_with(char::is_alphabetic);
    let field = || nearest(&value.text, Operand::names()).filter(|name| !value.is(&[name]));
    numbers::parse(value, quantity).map_err(|slip| if is_name { slip.suggest(field()) } else { slip })
}

fn flag(value: &Token) -> Result<bool, Slip> {
    Ok(matches!(&*choice(value, &["true", "false", "on", "off"])?, "true" | "on"))
}

fn choice(value: &Token, choices: &[&str]) -> Result<String, Slip> {
    let typed = value.text.to_lowercase().replace(' ', "_");
    if choices.contains(&&*typed) {
        return Ok(typed);
    }
    Err(match nearest(&typed, choices.iter().copied()) {
        Some(choice) => value.slip(format!("this field is never {}", value.text)).suggest(Some(choice)),
        None => value.slip(format!("this field is one of {}", choices.join(", "))),
    })
}
