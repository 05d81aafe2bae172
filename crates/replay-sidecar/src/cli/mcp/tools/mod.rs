//! The tools. Each is a type whose fields are its arguments, and whose doc comments are what the agent reads.

mod buffer;
mod debug_shader;
mod diff;
mod edit;
mod find_events;
mod image;
mod measure;
mod open;
mod picture;
mod pixel_history;
mod problems;
mod resources;
mod shader;
mod state;
mod summarise;
mod vertices;

use std::path::PathBuf;

use anyhow::Result;
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::{
    answer::Answer,
    desk::Desk,
    mistake::{Mistake, refuse},
    paging::{DEFAULT_BYTES, LEAST_BYTES, MOST_BYTES, Page},
};

pub static ALL: &[Entry] = &[
    Entry::of::<open::Open>(),
    Entry::of::<summarise::Summarise>(),
    Entry::of::<problems::Problems>(),
    Entry::of::<find_events::FindEvents>(),
    Entry::of::<state::State>(),
    Entry::of::<picture::Picture>(),
    Entry::of::<pixel_history::PixelHistory>(),
    Entry::of::<debug_shader::DebugShader>(),
    Entry::of::<shader::Shader>(),
    Entry::of::<vertices::Vertices>(),
    Entry::of::<buffer::Buffer>(),
    Entry::of::<resources::Resources>(),
    Entry::of::<measure::Measure>(),
    Entry::of::<edit::Edit>(),
    Entry::of::<diff::Diff>(),
];

trait Tool: DeserializeOwned + JsonSchema {
    /// Clients send it, so it never changes.
    const NAME: &str;
    /// It changes neither the frame nor any file, so a client need not ask its user first.
    const ONLY_READS: bool = true;

    fn run(self, desk: &mut Desk, page: Page) -> Result<Answer>;
}

pub struct Entry {
    pub name: &'static str,
    pub declare: fn() -> rmcp::model::Tool,
    pub run: fn(JsonObject, &mut Desk, Page) -> Result<Answer>,
}

/// The arguments that every tool takes.
#[derive(Deserialize, JsonSchema)]
pub struct Common {
    /// A capture's path. Default: the last one used.
    pub capture: Option<PathBuf>,
    /// The row to start from, as `more` gives it.
    from: Option<usize>,
    /// Default: 20000.
    max_bytes: Option<usize>,
}

impl Entry {
    const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            declare: declare::<T>,
            run: |arguments, desk, page| read::<T>(arguments)?.run(desk, page),
        }
    }
}

impl Common {
    pub fn take_from(arguments: &mut JsonObject) -> Result<Self> {
        // Models often send null for what they mean to leave out.
        arguments.retain(|_, value| !value.is_null());
        read(["capture", "from", "max_bytes"].into_iter().filter_map(|name| arguments.remove_entry(name)).collect())
    }

    pub fn page(&self) -> Result<Page> {
        let max_bytes = self.max_bytes.unwrap_or(DEFAULT_BYTES);
        if !(LEAST_BYTES..=MOST_BYTES).contains(&max_bytes) {
            refuse!("`max_bytes` goes from {LEAST_BYTES} to {MOST_BYTES}.");
        }
        Ok(Page { from: self.from.unwrap_or(0), max_bytes })
    }
}

pub fn find(name: &str) -> Result<&'static Entry, Mistake> {
    ALL.iter().find(|tool| tool.name == name).ok_or_else(|| {
        let names: Vec<_> = ALL.iter().map(|tool| tool.name).collect();
        Mistake(format!("There is no such tool. Call one of these: {}.", names.join(", ")))
    })
}

fn read<T: DeserializeOwned>(arguments: JsonObject) -> Result<T> {
    let read = serde_path_to_error::deserialize(Value::Object(arguments));
    read.or_else(|cause| refuse!("Mend the arguments: {cause}."))
}

fn declare<T: Tool>() -> rmcp::model::Tool {
    let mut schema = schema_of::<T>();
    let description = schema.remove("description").and_then(|text| text.as_str().map(String::from));
    if let (Value::Object(own), Some(Value::Object(common))) =
        (&mut schema["properties"], schema_of::<Common>().remove("properties"))
    {
        own.extend(common);
    }
    let annotations = ToolAnnotations::new().read_only(T::ONLY_READS).destructive(false).open_world(false);
    rmcp::model::Tool::new(T::NAME, description.unwrap_or_default(), schema).annotate(annotations)
}

fn schema_of<T: JsonSchema>() -> JsonObject {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let schema = settings.with_transform(RecursiveTransform(simplify)).into_generator().into_root_schema_for::<T>();
    let mut schema = schema.as_object().cloned().unwrap_or_default();
    schema.entry("properties").or_insert(JsonObject::new().into());
    schema
}

/// Every word of a schema costs the agent's context, and some models refuse a list of types.
fn simplify(schema: &mut Schema) {
    for key in ["title", "format", "minimum", "default"] {
        schema.remove(key);
    }
    if let Some(Value::Array(types)) = schema.get("type").cloned() {
        schema.insert("type".into(), types[0].clone());
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.split("\n\n").map(|text| text.replace('\n', " ")).collect::<Vec<_>>().join("\n");
    }
}
