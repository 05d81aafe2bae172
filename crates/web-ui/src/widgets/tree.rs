//! A tree whose nodes are all at hand.

use std::collections::BTreeSet;

use sycamore::web::tags::HtmlDiv;
use web_sys::{KeyboardEvent, MouseEvent};

use crate::prelude::*;

pub struct TreeNode {
    /// From 0.
    pub depth: u32,
    /// It names the same node in each version of the tree, as a path does.
    pub key: String,
    pub begins_open: bool,
}

/// How the user has left a tree.
#[derive(Clone, Copy)]
pub struct TreeState {
    /// The keys of the nodes that are not as they begin.
    toggled: Signal<BTreeSet<String>>,
    first_row: Signal<u32>,
}

impl TreeState {
    /// It is kept in settings whose names begin with `name`.
    pub fn of(session: Session, name: &str) -> Self {
        let toggled = session.setting(&format!("{name}.toggled"), BTreeSet::new());
        Self { toggled, first_row: session.setting(&format!("{name}.row"), 0) }
    }

    /// It is tracked.
    pub fn is_open(self, node: &TreeNode) -> bool {
        node.begins_open != self.toggled.with(|toggled| toggled.contains(&node.key))
    }

    pub fn toggle(self, key: &str) {
        self.toggled.update(|toggled| toggled.remove(key) || toggled.insert(key.into()));
    }
}

/// The nodes come parents first. `content` is given a node's index.
pub fn tree<V: Into<View> + 'static>(
    label: &'static str,
    nodes: Vec<TreeNode>,
    state: TreeState,
    content: impl Fn(usize) -> V + 'static,
) -> HtmlDiv {
    let depths: Vec<_> = nodes.iter().map(|node| node.depth).collect();
    let keys = create_signal(nodes.iter().map(|node| node.key.clone()).collect::<Vec<_>>());
    let open = create_memo(move || nodes.iter().map(|node| state.is_open(node)).collect::<Vec<_>>());
    let depths = create_signal(depths);
    let shown = create_memo(move || shown(&depths.get_clone(), &open.get_clone()));
    let node_at = move |row: u32| shown.with(|shown| shown.get(row as usize).copied());
    let depth = move |node: usize| depths.with(|depths| depths.get(node).copied().unwrap_or(0));
    let is_open = move |node: usize| (depth(node + 1) > depth(node)).then(|| open.with(|open| open[node]));
    let toggle = move |node: usize| state.toggle(&keys.with(|keys| keys[node].clone()));
    let list = List::new(move || shown.with(Vec::len) as u32).keep_place(state.first_row);
    let key = move |event: KeyboardEvent| {
        let Some((row, node)) = list.cursor.get().and_then(|row| Some((row, node_at(row)?))) else { return };
        match (event.key().as_str(), is_open(node)) {
            ("ArrowRight", Some(false)) | ("ArrowLeft", Some(true)) => toggle(node),
            ("ArrowLeft", _) => {
                let parent =
                    (0..row).rev().find(|&above| node_at(above).is_some_and(|above| depth(above) < depth(node)));
                parent.inspect(|&parent| list.pick(parent, false));
            }
            _ => return,
        }
        event.prevent_default();
    };
    let content = Rc::new(content);
    let fill = move |row, element: HtmlDiv| {
        let content = content.clone();
        let state = create_selector(move || node_at(row).map(|node| (node, is_open(node))));
        element.attr("role", "treeitem").children(move || {
            let (node, is_open) = state.get()?;
            Some(View::from((twisty(depth(node), is_open, move || toggle(node)), content(node).into())))
        })
    };
    list.frame("tree", label, None, fill).on(on::keydown, key)
}

fn shown(depths: &[u32], open: &[bool]) -> Vec<usize> {
    let mut hidden_below = u32::MAX;
    let is_shown = |&node: &usize| {
        let is_shown = depths[node] <= hidden_below;
        if is_shown {
            hidden_below = if open[node] { u32::MAX } else { depths[node] };
        }
        is_shown
    };
    (0..depths.len()).filter(is_shown).collect()
}

/// A row's indentation, with the triangle that opens and closes it if it has children.
pub fn twisty(depth: u32, is_open: Option<bool>, toggle: impl Fn() + 'static) -> View {
    let indent = tags::span().css(move || format!("--depth: {depth}"));
    let Some(is_open) = is_open else { return indent.class("twisty").into() };
    let click = move |event: MouseEvent| {
        event.stop_propagation();
        toggle();
    };
    indent.class(if is_open { "twisty open" } else { "twisty closed" }).on(on::click, click).into()
}
