//! The JSON Schemas of all that rdscope prints, is asked and stores. A test holds the folder `schemas` to them.

use rdc_protocol::{
    Device,
    counters::Counter,
    edits::TimeChange,
    explain::{Funnel, Hop, Touch, UsedDescriptor},
    machine_code::MachineCode,
    problems::{Problem, Rule},
};
use rdc_session::{
    Described, Registry, filter,
    queries::{self, statistics::CallCount},
};
use rdc_views::{
    inventory::Total,
    profile::{Cost, JsonRow},
};
use schemars::{
    JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings, json_schema, transform::RecursiveTransform,
};
use serde_json::{Map, Value, json};

use super::{
    buffer, counters, debug, destination, diff, events, extract, gates, info, layouts, mesh, notes, pixels, query,
    replay, resources, share, state, statistics, verify,
};
use crate::answers::shader_text::ShaderText;

type Describe = fn(&mut SchemaGenerator) -> Schema;

/// What each subcommand can print with `--json`. Its flags decide which.
const COMMANDS: &[(&str, &[Describe])] = &[
    ("buffer", &[one::<destination::Report>, one::<buffer::Printed>]),
    ("check", &[rows::<Problem>, one::<gates::Report>]),
    (
        "counters",
        &[
            rows::<JsonRow>,
            rows::<Counter>,
            rows::<Cost>,
            rows::<TimeChange>,
            rows::<counters::Explained>,
            one::<MachineCode>,
            rows::<counters::LiveRow>,
            one::<counters::LiveRow>,
        ],
    ),
    ("debug", &[one::<debug::TraceReport>, one::<debug::PaintReport>, rows::<UsedDescriptor>]),
    ("devices", &[rows::<Device>]),
    ("diff", &[one::<diff::Findings>]),
    ("events", &[rows::<events::WithColumns>]),
    ("extract", &[rows::<extract::Item>]),
    ("fields", &[rows::<filter::Description>]),
    ("funnel", &[rows::<Funnel>]),
    ("history", &[rows::<Touch>, rows::<Hop>]),
    ("info", &[one::<info::Report>]),
    ("layouts", &[rows::<layouts::Row>]),
    ("mesh", &[one::<destination::Report>, rows::<mesh::Row>]),
    ("notes", &[rows::<notes::Row>]),
    ("pixels", &[one::<pixels::Report>]),
    ("query", &[rows::<String>, one::<query::Response<Value>>]),
    ("replay", &[one::<replay::Report>]),
    ("resources", &[rows::<resources::Listed>, rows::<resources::Used>, rows::<Total>]),
    ("rules", &[rows::<Rule>]),
    ("shader", &[one::<ShaderText>]),
    ("share", &[one::<share::Shared>]),
    ("state", &[one::<state::Answer>, rows::<state::Answer>, one::<state::Model>, rows::<state::Model>]),
    ("statistics", &[one::<statistics::Report>, rows::<statistics::MarkerRow>, rows::<CallCount>]),
    ("verify", &[one::<verify::Report>]),
];

/// Each schema's file name and text.
pub fn schemas() -> Vec<(&'static str, String)> {
    vec![
        ("commands.json", document("What each command prints with --json, under its name", printed(), commands)),
        ("query-inputs.json", document("The input of each query, under its name", read(), inputs)),
        ("query-answers.json", document("The answer to each query, under its name", printed(), answers)),
        ("budget.json", document("A budget, which is written in TOML", read(), gates::budget_schema)),
        ("edits.json", document("A file of edits", read(), rdc_views::edits::schema)),
        ("notes.json", document("A file of notes", read(), rdc_views::notes::schema)),
        ("report.json", document("A report, as `rdscope share` saves it", read(), rdc_views::share::schema)),
    ]
}

fn one<T: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    generator.subschema_for::<T>()
}

fn rows<T: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    generator.subschema_for::<Vec<T>>()
}

fn read() -> SchemaSettings {
    SchemaSettings::draft2020_12().for_deserialize()
}

fn printed() -> SchemaSettings {
    SchemaSettings::draft2020_12().for_serialize().with_transform(RecursiveTransform(allow_non_finite))
}

/// JSON has no NaN and no infinity, so a plain float that holds one is printed as null.
fn allow_non_finite(schema: &mut Schema) {
    if schema.get("type").is_some_and(|kind| kind == "number") {
        schema.insert("type".into(), json!(["number", "null"]));
    }
}

fn commands(generator: &mut SchemaGenerator) -> Schema {
    let describe = |&(name, forms): &(&str, &[Describe])| {
        let forms: Vec<_> = forms.iter().map(|describe| describe(generator)).collect();
        (name.to_owned(), if let [only] = &forms[..] { json!(only) } else { json!({"anyOf": forms}) })
    };
    by_name(COMMANDS.iter().map(describe).collect())
}

fn inputs(generator: &mut SchemaGenerator) -> Schema {
    Queries { generator, are_answers: false, schemas: Map::new() }.describe()
}

fn answers(generator: &mut SchemaGenerator) -> Schema {
    Queries { generator, are_answers: true, schemas: Map::new() }.describe()
}

fn by_name(schemas: Map<String, Value>) -> Schema {
    json_schema!({"type": "object", "properties": schemas, "additionalProperties": false})
}

struct Queries<'a> {
    generator: &'a mut SchemaGenerator,
    are_answers: bool,
    schemas: Map<String, Value>,
}

impl Queries<'_> {
    fn describe(mut self) -> Schema {
        queries::register(&mut self);
        by_name(self.schemas)
    }
}

impl Registry for Queries<'_> {
    fn add<Q: Described>(&mut self) {
        let schema = if self.are_answers { one::<Q::Answer>(self.generator) } else { Q::json_schema(self.generator) };
        self.schemas.insert(Q::NAME.into(), schema.into());
    }
}

/// It has a line for each name and each type, so that it is small and its changes can still be read.
fn document(title: &str, settings: SchemaSettings, describe: Describe) -> String {
    let dialect = settings.meta_schema.clone();
    let mut generator = settings.into_generator();
    let mut root = describe(&mut generator);
    root.insert("$defs".into(), generator.take_definitions(false).into());
    generator.transforms_mut().for_each(|transform| transform.transform(&mut root));

    let line = |(key, value): (&String, &Value)| format!("{}:{value}", json!(key));
    let member = |(key, value): (&String, &Value)| match value.as_object() {
        Some(entries) => format!("{}:{{\n{}\n}}", json!(key), entries.iter().map(line).collect::<Vec<_>>().join(",\n")),
        None => line((key, value)),
    };
    let members: Vec<_> = root.as_object().into_iter().flatten().rev().map(member).collect();
    format!("{{\"$schema\":{},\"title\":{},\n{}}}\n", json!(dialect), json!(title), members.join(",\n"))
}
