//! `rdscope state`

use std::io::Write;

use anyhow::{Context, Result, ensure};
use rdc_core::{
    Api,
    frame::{Eid, Kind},
    state::State,
};
use rdc_session::{
    At, Session,
    queries::state::{Constants, Elements, Pipeline, ShaderConstants},
};
use rdc_views::{
    pipeline::{Report, Row, Subject},
    shader::Constant,
    text::printable,
};
use serde::Serialize;

use super::{
    Outcome,
    client::{Client, ReplayChoice},
    input::Input,
    output,
    provisional::{Keys, Marks},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The event, as `rdscope events` numbers it
    #[arg(long, value_name = "EID", required_unless_present = "all")]
    event: Option<Eid>,
    /// Every draw and dispatch, without their constants
    #[arg(long, conflicts_with = "event")]
    all: bool,
    /// Also list what has no effect, such as blend factors with blending off. JSON always has it
    #[arg(long)]
    unused: bool,
    /// List every descriptor of a long array, and not only the first 256
    #[arg(long)]
    descriptors: bool,
    /// Print the typed model as JSON, in the same terms for every API
    #[arg(long, conflicts_with = "unused")]
    model: bool,
    #[command(flatten)]
    replay: ReplayChoice,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Answer {
    #[serde(flatten)]
    report: Report,
    /// `--all` leaves them out.
    #[serde(skip_serializing_if = "Option::is_none")]
    constants: Option<Vec<ShaderConstants>>,
    #[serde(flatten)]
    provisional: Option<Keys>,
}

#[derive(Serialize)]
struct Model {
    eid: Eid,
    #[serde(flatten)]
    state: State,
    faults: Vec<String>,
    #[serde(flatten)]
    provisional: Option<Keys>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut client = Client::open(&args.input, &args.replay)?;
    ensure!(
        client.session.capture().api().is_decoded(),
        "this capture's API is not decoded, so its state is not known"
    );
    match args.event {
        Some(eid) => args.print_one(&mut client, eid)?,
        None => args.print_all(&client.session)?,
    }
    Ok(Outcome::Clean)
}

impl Args {
    fn print_one(&self, client: &mut Client, eid: Eid) -> Result<()> {
        client.require_event(eid)?;
        let marks = Marks::of(&client.session);
        if self.model {
            output::json(&self.model_at(&client.session, eid)?)?;
        } else {
            self.print_report(client, eid, marks)?;
        }
        if marks.covers(eid) {
            marks.explain();
        }
        Ok(())
    }

    fn print_report(&self, client: &mut Client, eid: Eid, marks: Marks) -> Result<()> {
        let report = self.report_at(&client.session, eid)?;
        let constants = client.ask_current(Constants { at: At::event(eid) })?;
        if self.json {
            output::json(&Answer { report, constants: Some(constants), provisional: marks.keys_at(eid) })?;
        } else {
            print(&report, self.unused, marks)?;
            for shader in &constants {
                print_constants(client.session.capture().api(), shader, marks)?;
            }
        }
        Ok(())
    }

    fn print_all(&self, session: &Session) -> Result<()> {
        let marks = Marks::of(session);
        let actions = session.frame().actions().iter();
        let work = actions.filter(|action| matches!(action.kind, Kind::Draw | Kind::Dispatch));
        let reports = work.clone().map(|action| self.report_at(session, action.eid));
        if self.model {
            output::try_json_rows(work.map(|action| self.model_at(session, action.eid)))?;
        } else if self.json {
            let answer = |report: Report| Answer { provisional: marks.keys_at(report.eid), report, constants: None };
            output::try_json_rows(reports.map(|report| report.map(answer)))?;
        } else {
            for report in reports {
                print(&report?, self.unused, marks)?;
            }
        }
        marks.explain();
        Ok(())
    }

    fn report_at(&self, session: &Session, eid: Eid) -> Result<Report> {
        let mut report = session.ask(Pipeline { eid })?.with_context(|| unknown(eid))?;
        if self.descriptors {
            for array in 0..std::mem::take(&mut report.arrays).len() as u32 {
                let mut next = Some(0);
                while let Some(first) = next {
                    let elements = session.ask(Elements { eid, array, first })?;
                    next = elements.next;
                    report.extend(Subject::Resources, elements.resources);
                    report.extend(Subject::Samplers, elements.samplers);
                }
            }
        }
        Ok(report)
    }

    fn model_at(&self, session: &Session, eid: Eid) -> Result<Model> {
        let mut state = session.state(eid).with_context(|| unknown(eid))?;
        if self.descriptors {
            state.bindings = state.all_bindings(session.capture()).collect::<Result<_, _>>()?;
            state.arrays.clear();
        }
        let faults = state.faults.iter().map(ToString::to_string).collect();
        Ok(Model { eid, state, faults, provisional: Marks::of(session).keys_at(eid) })
    }
}

fn unknown(eid: Eid) -> String {
    format!("the state at event {eid} is not known")
}

fn heading(text: std::fmt::Arguments) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "\n{}", printable(&text.to_string()))
}

fn print(report: &Report, with_unused: bool, marks: Marks) -> Result<()> {
    let legend = report.compared_with.map(|eid| format!("  (* changed since event {})", marks.id(eid)));
    heading(format_args!("Event {}: {}{}", marks.id(report.eid), report.name, legend.unwrap_or_default()))?;
    for section in &report.sections {
        let shown = section.rows.iter().filter(|row| with_unused || !row.unused).map(|row| cells(row, marks));
        let mut rows = shown.chain(section.removed.iter().map(removed_cells)).peekable();
        if rows.peek().is_some() {
            heading(format_args!("{}", section.title))?;
            output::table(&[], rows)?;
        }
    }
    for array in &report.arrays {
        let (name, first, last) = (&array.name, array.elements.start, array.elements.end.saturating_sub(1));
        heading(format_args!("{name} also has the elements {first} to {last}. --descriptors lists them."))?;
    }
    report.notes.iter().try_for_each(|note| heading(format_args!("{note}")))?;
    Ok(())
}

fn cells(row: &Row, marks: Marks) -> Vec<String> {
    let name = row.shader_names().map_or(row.name.clone(), |names| format!("{}  {names}", row.name));
    let value = if row.unused { row.text() + " (unused)" } else { row.text() };
    let value = row.problem.as_ref().map_or(value.clone(), |problem| format!("{value}  ! {problem}"));
    let set_by = row.set_by.eid.map(|eid| format!("set at {}", marks.id(eid))).unwrap_or_default();
    vec![format!("{} {name}", if row.changed { '*' } else { ' ' }), value, set_by]
}

fn removed_cells(row: &Row) -> Vec<String> {
    vec![format!("* {}", row.name), format!("{}; was {}", row.value, row.was.as_deref().unwrap_or_default())]
}

fn print_constants(api: Api, ShaderConstants { stage, blocks }: &ShaderConstants, marks: Marks) -> Result<()> {
    for block in blocks {
        let slot = if block.slot.is_empty() { String::new() } else { format!(" ({})", block.slot) };
        heading(format_args!("{} constants: {}{slot}", stage.name_in(api), block.name))?;
        let mut rows = Vec::new();
        flatten(&block.constants, 1, marks, &mut rows);
        output::table(&[], rows)?;
        output::table(&[], block.caveats.iter().map(|caveat| vec![format!("  {caveat}")]))?;
    }
    Ok(())
}

fn flatten(constants: &[Constant], depth: usize, marks: Marks, rows: &mut Vec<Vec<String>>) {
    for it in constants {
        let indent = "  ".repeat(depth);
        rows.push(vec![format!("{indent}{}", it.name), it.type_name.clone(), it.text.clone()]);
        if let Some(was) = &it.was {
            let set_at = it.set_at.filter(|&eid| eid > 0).map(|eid| format!("  (set at {})", marks.id(eid)));
            rows.push(vec![format!("{indent}*"), "was".into(), format!("{was}{}", set_at.unwrap_or_default())]);
        }
        flatten(&it.members, depth + 1, marks, rows);
    }
}
