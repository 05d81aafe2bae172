use std::collections::BTreeSet;

use rdc_core::ResourceId;
use rdc_protocol::explain::{
    Entry, EntryKind, File, Invocation, Listing, Number, Output, Painted, Step, Trace, Warning, WarningKind,
};

use super::{Direction::*, Stride::*, *};

/// Lines from 100 are in a function that those under 100 call, and lines from 200 in one that it calls.
fn trace(lines: &[u32]) -> Trace {
    Trace {
        invocation: Invocation::Thread([0; 3]),
        shader: ResourceId::default(),
        outputs: Vec::new(),
        is_discarded: false,
        warnings: Vec::new(),
        notes: Vec::new(),
        listing: Listing { is_source: true, files: vec![File { name: String::new(), text: String::new() }] },
        functions: ["main", "outer", "inner"].map(String::from).into(),
        steps: lines.iter().map(|&line| Step { file: 0, line, function: line / 100, depth: line / 100 }).collect(),
        entries: Vec::new(),
    }
}

fn entry(step: u32, kind: EntryKind, name: &str, from: &[u32]) -> Entry {
    let value = vec![Number::Uint(step.into())];
    Entry { step, kind, name: name.into(), value, from: from.into(), site: None, lookup: None }
}

fn line(number: u32) -> Line {
    Line { file: 0, number }
}

/// What each line that ran shows at a step, as `line:turn/count`, in brackets if it is aside.
fn turns(lines: &[u32], step: u32) -> String {
    let execution = Execution::new(trace(lines)).unwrap();
    let course = execution.course(step);
    let describe = |line: Line| match execution.turn(&course, line).unwrap() {
        Turn { is_aside: true, .. } => format!("({})", line.number),
        Turn { count: 1, .. } => line.number.to_string(),
        Turn { index, count, .. } => format!("{}:{}/{count}", line.number, index + 1),
    };
    execution.lines().map(describe).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_turn_of_a_loop_has_its_own_branches_and_what_follows_the_loop() {
    // Line 2 is a `for`, and 3 an `if` around 4, with 5 as its `else`.
    let lines = [1, 2, 3, 4, 2, 3, 4, 2, 3, 5, 2, 7];
    assert_eq!(turns(&lines, 2), "1 2:1/3 3:1/3 4:1/2 (5) 7");
    assert_eq!(turns(&lines, 4), "1 2:2/3 3:2/3 4:2/2 (5) 7");
    for outside in [0, 10, 11] {
        assert_eq!(turns(&lines, outside), "1 2:3/3 3:3/3 (4) 5 7");
    }
}

#[test]
fn an_inner_loop_follows_the_turn_of_the_outer() {
    let lines = [1, 2, 3, 2, 3, 2, 4, 1, 2, 3, 2, 3, 2, 4, 1, 5];
    assert_eq!(turns(&lines, 0), "1:1/2 2:2/4 3:2/4 4:1/2 5");
    assert_eq!(turns(&lines, 2), "1:1/2 2:1/4 3:1/4 4:1/2 5");
    assert_eq!(turns(&lines, 9), "1:2/2 2:3/4 3:3/4 4:2/2 5");
}

#[test]
fn a_line_that_is_only_come_back_to_ran_once() {
    assert_eq!(turns(&[1, 2, 1, 3, 1, 4, 100, 4, 5], 0), "1 2 3 4 5 100");
    // A `for` has a step for its increment, and one for its test.
    assert_eq!(turns(&[1, 1, 2, 1, 1, 2, 1, 1, 3], 8), "1:2/2 2:2/2 3");
}

#[test]
fn a_loop_on_one_line_turns_where_a_value_is_made_again() {
    let mut trace = trace(&[1, 1, 1, 1, 1, 1, 1, 2]);
    let made = |(step, site)| Entry { site: Some(site), ..entry(step, EntryKind::Variable, "", &[]) };
    trace.entries = (0..).zip([0, 1, 2, 1, 2, 1, 2]).map(made).collect();
    let execution = Execution::new(trace).unwrap();
    assert_eq!([0, 1, 2, 3].map(|turn| execution.steps_of(line(1), turn).len()), [3, 2, 2, 0]);
}

#[test]
fn a_function_shows_the_call_that_the_chosen_turn_makes() {
    let lines = [1, 2, 100, 200, 100, 2, 1, 2, 100, 200, 100, 2, 1, 3, 100, 3];
    assert_eq!(turns(&lines, 1), "1:1/2 2:1/2 3 100:1/3 200:1/2");
    assert_eq!(turns(&lines, 9), "1:2/2 2:2/2 3 100:2/3 200:2/2");
    assert_eq!(turns(&lines, 13), "1:2/2 2:2/2 3 100:3/3 (200)");
    assert_eq!(Execution::new(trace(&lines)).unwrap().stack(9).collect::<Vec<_>>(), [9, 8, 7]);
}

#[test]
fn steps_go_into_over_and_out_of_calls_both_ways() {
    let execution = Execution::new(trace(&[1, 2, 100, 101, 2, 3, 100, 101, 3, 4])).unwrap();
    let breakpoints = BTreeSet::from([line(3), line(101)]);
    let both = |from, stride| [Backwards, Forwards].map(|way| execution.advance(from, stride, way, &breakpoints));
    assert_eq!(both(1, Into), [0, 2]);
    assert_eq!([both(1, Over), both(5, Over), both(3, Over)], [[0, 5], [1, 9], [2, 4]]);
    assert_eq!([both(3, Out), both(5, Out)], [[1, 4], [0, 9]]);
    assert_eq!([both(5, Continue), both(7, Continue), both(3, Continue)], [[3, 7], [5, 9], [0, 5]]);
}

/// `a = k * uv; b = f(a); unused = k; out = b * k`, where `f` has an `a` of its own.
fn with_values() -> Trace {
    use EntryKind::*;
    let entries = vec![
        entry(0, Constant, "k", &[]),
        entry(0, Input, "uv", &[]),
        entry(0, Variable, "a", &[0, 1]),
        entry(2, Texture, "image", &[2]),
        entry(2, Variable, "a", &[3]),
        entry(3, Variable, "b", &[4]),
        entry(4, Variable, "unused", &[0]),
        entry(5, Constant, "k", &[]),
        entry(5, Output, "out", &[5, 7]),
    ];
    Trace { entries, ..trace(&[1, 2, 100, 2, 3, 4, 5]) }
}

#[test]
fn variables_are_those_of_the_call_so_far() {
    let execution = Execution::new(with_values()).unwrap();
    assert_eq!(execution.variables(2), Variables { locals: vec![4], inputs: vec![1], constants: vec![0] });
    assert_eq!(execution.variables(5), Variables { locals: vec![6, 5, 2], inputs: vec![1], constants: vec![7] });
    assert_eq!([execution.values(line(1), 0), execution.values(line(2), 0)], [vec![2, 0, 1], vec![5]]);
}

#[test]
fn origins_reach_back_to_constants_inputs_and_samples() {
    let origins = Execution::new(with_values()).unwrap().origins(8);
    assert_eq!(origins.lines, [1, 2, 4, 100].map(line).into());
    assert_eq!(origins.roots, [7, 3, 1]);
    assert!(origins.contains(0) && !origins.contains(6) && !origins.contains(9));
}

#[test]
fn it_opens_at_a_warning_or_else_at_the_first_output() {
    let opening = |trace: &Trace| Execution::new(trace.clone()).unwrap().opening_step();
    let mut trace = with_values();
    assert_eq!(opening(&trace), 6);
    trace.outputs.push(Output { name: "out".into(), value: Vec::new(), entry: Some(8) });
    assert_eq!(opening(&trace), 5);
    trace.warnings.push(Warning { kind: WarningKind::NotFinite, text: String::new(), step: 2 });
    assert_eq!(opening(&trace), 2);
}

#[test]
fn a_damaged_trace_is_refused_and_an_empty_one_has_nothing() {
    let damages: [fn(&mut Trace); 4] = [
        |trace| trace.steps[0].file = 1,
        |trace| trace.steps[0].function = 3,
        |trace| trace.entries[0].step = 7,
        |trace| trace.entries[2].from.push(2),
    ];
    for damage in damages {
        let mut trace = with_values();
        damage(&mut trace);
        assert!(Execution::new(trace).is_err());
    }
    let empty = Execution::new(trace(&[])).unwrap();
    assert_eq!(empty.turn(&empty.course(0), line(1)), None);
    assert_eq!(empty.variables(0), Variables::default());
    assert_eq!(empty.advance(0, Over, Forwards, &BTreeSet::new()), 0);
}

#[test]
fn a_long_trace_takes_no_quadratic_time() {
    let mut trace = trace(&[1, 2, 100, 2].repeat(50_000));
    trace.entries = (0..200_000).map(|at| entry(at, EntryKind::Variable, "x", at.checked_sub(1).as_slice())).collect();
    let execution = Execution::new(trace).unwrap();
    let turn = execution.turn(&execution.course(100_000), line(100));
    assert_eq!(turn, Some(Turn { index: 25_000, count: 50_000, is_aside: false }));
    assert_eq!(execution.variables(199_999).locals, [199_999]);
    assert_eq!(execution.origins(199_999).lines.len(), 3);
}

#[test]
fn long_gaps_fold_until_they_are_opened() {
    let rows = |opened: &[u32]| fold(30, &[0, 10, 15, 31].into(), &opened.iter().copied().collect());
    let folded = [Row::Fold(1..9)].into_iter().chain((9..17).map(Row::Line)).chain([Row::Fold(17..31)]);
    assert_eq!(rows(&[]), folded.collect::<Vec<_>>());
    assert_eq!(rows(&[1, 17]), (1..=30).map(Row::Line).collect::<Vec<_>>());
}

#[test]
fn a_painting_spans_its_range_and_marks_what_is_no_number() {
    let pixels = [[-1.0, 3.0, 9.0, 9.0], [1.0, f32::NAN, 9.0, 9.0], [9.0; 4]];
    let data: Vec<_> = pixels.into_iter().flatten().flat_map(f32::to_le_bytes).chain([1, 1, 0]).collect();
    let painted = Painted { name: "v".into(), components: 2, width: 3, height: 1, note: None };
    assert!(Painting::new(painted.clone(), data[1..].to_vec()).is_err());
    let painting = Painting::new(painted, data).unwrap();
    assert_eq!([painting.range(None), painting.range(Some(0))], [Some([-1.0, 3.0]), Some([-1.0, 1.0])]);
    assert_eq!(painting.picture(None, [-1.0, 3.0]).rgba, [0, 255, 0, 255, 255, 0, 255, 255, 0, 0, 0, 0]);
    assert_eq!(painting.picture(Some(0), [-1.0, 1.0]).rgba[..8], [0, 0, 0, 255, 255, 255, 255, 255]);
    assert_eq!([painting.at(0, 0), painting.at(2, 0), painting.at(3, 0)], [Some(vec![-1.0, 3.0]), None, None]);
}
