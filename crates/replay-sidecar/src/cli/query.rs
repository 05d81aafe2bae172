//! `rdscope query`

use std::{
    io::{self, BufRead, Read, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, anyhow, ensure};
use rdc_session::{Query, ReadsBuffers, Registry, filter::nearest, queries};
use rdc_views::text::PrintableJson;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    Outcome,
    client::{Client, ReplayChoice},
    input::Input,
    output,
    provisional::Marks,
    selection,
};

/// The longest line of standard input. A query can carry an image.
const LINE_BYTES: u64 = 256 << 20;

#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  rdscope query frame.rdc state.pipeline '{"eid": 120}'
  echo '{"id": 1, "query": "shaders.bound", "input": {"eid": 120}}' | rdscope query frame.rdc"#)]
pub struct Args {
    /// A capture, or a zip, 7z, tar, gzip or xz file with one inside
    #[arg(required_unless_present = "list")]
    file: Option<PathBuf>,
    /// The query [default: one for each line of standard input, each answered on a line]
    name: Option<String>,
    /// Its input
    #[arg(value_name = "JSON")]
    input: Option<String>,
    /// List the names of the queries
    #[arg(long, conflicts_with = "name")]
    list: bool,
    /// Which capture to take from an archive of several: its number from 1, or its name
    #[arg(long, value_name = "NUMBER|NAME")]
    member: Option<String>,
    #[command(flatten)]
    replay: ReplayChoice,
    /// Changes only --list, as answers are always JSON
    #[arg(long)]
    json: bool,
}

/// A line of standard input.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    /// Anything. The response repeats it.
    #[serde(default, rename = "id")]
    _id: Value,
    query: String,
    #[serde(default)]
    input: Value,
}

/// The line that answers one of standard input.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Response<'a, Answer> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a Value>,
    #[serde(flatten)]
    outcome: Answered<Answer>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
enum Answered<Answer> {
    Answer(Answer),
    Error(String),
}

/// How an answer is printed.
#[derive(Clone, Copy)]
enum Framing<'a> {
    Alone,
    Line { id: Option<&'a Value> },
}

pub fn run(args: Args) -> Result<Outcome> {
    let Some(file) = args.file.filter(|_| !args.list) else {
        let mut names = queries::names();
        names.sort_unstable();
        if args.json { output::json_rows(names) } else { output::lines(names) }?;
        return Ok(Outcome::Clean);
    };
    let input = args.input.as_deref().map(serde_json::from_str).transpose().context("the query's input is not JSON")?;
    let mut client = Client::open(&Input { file, member: args.member }, &args.replay)?;
    Marks::of(&client.session).explain();
    match args.name {
        Some(name) => ask(&mut client, &name, input.unwrap_or_default(), Framing::Alone)?,
        None => answer_lines(&mut client)?,
    }
    Ok(Outcome::Clean)
}

/// Answers each line before it reads the next, so that a program can hold a dialogue. A bad line costs only itself.
fn answer_lines(client: &mut Client) -> Result<()> {
    let mut failures = 0;
    loop {
        let mut line = Vec::new();
        let length = io::stdin().lock().take(LINE_BYTES).read_until(b'\n', &mut line)? as u64;
        ensure!(length < LINE_BYTES, "a line of standard input is longer than {} MiB", LINE_BYTES >> 20);
        if length == 0 {
            break;
        }
        if line.trim_ascii().is_empty() {
            continue;
        }
        let parsed = serde_json::from_slice::<Value>(&line);
        let id = parsed.as_ref().ok().and_then(|request| request.get("id")).cloned();
        let request =
            parsed.and_then(serde_json::from_value).context(r#"a line must be {"query": NAME, "input": JSON}"#);
        let framing = Framing::Line { id: id.as_ref() };
        if let Err(error) = request.and_then(|Request { query, input, .. }| ask(client, &query, input, framing)) {
            failures += 1;
            print_line(&Response::<()> { id: id.as_ref(), outcome: Answered::Error(format!("{error:#}")) })?;
        }
    }
    ensure!(failures == 0, "{failures} of the queries got an error in place of an answer");
    Ok(())
}

fn ask(client: &mut Client, name: &str, input: Value, framing: Framing) -> Result<()> {
    let mut asker = Asker { client, name, input, framing, outcome: None };
    queries::register(&mut asker);
    asker.outcome.unwrap_or_else(|| {
        let hint = nearest(name, queries::names()).map(|name| format!(" The nearest is {name}.")).unwrap_or_default();
        Err(anyhow!("there is no query called {name}.{hint} `rdscope query --list` has them all"))
    })
}

/// The registry that answers when it is shown the query with its name.
struct Asker<'a> {
    client: &'a mut Client,
    name: &'a str,
    input: Value,
    framing: Framing<'a>,
    outcome: Option<Result<()>>,
}

impl Registry for Asker<'_> {
    fn add<Q: Query>(&mut self) {
        self.answer::<Q>(|client, query| Ok(client.session.ask(query)?));
    }

    fn add_reading<Q: ReadsBuffers>(&mut self) {
        self.answer::<Q>(Client::ask_current);
    }
}

impl Asker<'_> {
    fn answer<Q: Query>(&mut self, ask: fn(&mut Client, Q) -> Result<Q::Answer>) {
        if self.name != Q::NAME {
            return;
        }
        let answer = read(self.input.take()).context(Q::NAME).and_then(|query| ask(self.client, query));
        self.outcome = Some(answer.and_then(|answer| match selection::chosen() {
            Some(selection) => self.framing.print(selection.of_answer(Q::NAME, &answer)?),
            None => self.framing.print(answer),
        }));
    }
}

impl Framing<'_> {
    fn print(self, answer: impl Serialize) -> Result<()> {
        match self {
            Self::Alone => Ok(output::whole_json(&answer)?),
            Self::Line { id } => print_line(&Response { id, outcome: Answered::Answer(answer) }),
        }
    }
}

/// No input and `{}` are the same, whether or not the query has fields.
fn read<Q: Query>(input: Value) -> Result<Q> {
    if input.is_null() || input.as_object().is_some_and(Map::is_empty) {
        return Ok(serde_json::from_value(Value::Null).or_else(|_| serde_json::from_value(Map::new().into()))?);
    }
    let mut unknown = None;
    let query = serde_ignored::deserialize(input, |path| unknown = Some(path.to_string()))?;
    unknown.map_or(Ok(query), |path| Err(anyhow::anyhow!("it takes no `{path}`")))
}

fn print_line(response: &impl Serialize) -> Result<()> {
    // A failure halfway must leave no part of a line.
    let mut line = Vec::new();
    serde_json::to_writer(PrintableJson(&mut line), response)?;
    line.push(b'\n');
    let mut out = output::stdout();
    out.write_all(&line)?;
    Ok(out.flush()?)
}
