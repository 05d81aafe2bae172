//! The constants of one stage at the selected event, as a tree.

use rdc_session::{
    At,
    queries::shaders::{ConstantBlock, Constants},
};
use rdc_views::shader::{Constant, Content, Stage};

use super::super::buffers;
use crate::prelude::*;

/// The values of an array or structure that are shown beside it while it is closed.
const PREVIEWED: usize = 8;

enum Node {
    Block(usize),
    Value { name: String, text: String, type_name: String, has_value: bool },
}

pub fn view(session: Session, stage: Stage, filter: Signal<String>) -> View {
    let blocks = load(move || session.ask_current(Constants { stage, at: At::event(session.eid.get()) }));
    blocks.view(move |blocks| {
        if blocks.is_empty() {
            return empty("This stage reads no constants.");
        }
        let caveats = blocks.iter().flat_map(|ConstantBlock { block, .. }| {
            block.caveats.iter().map(|caveat| notice((tags::b().children(format!("{}: ", block.name)), caveat.clone())))
        });
        let caveats = el("caveats").children(caveats.collect::<Vec<_>>());
        (caveats, move || listing(session, blocks.clone(), &filter.get_clone().to_lowercase())).into()
    })
}

fn listing(session: Session, blocks: Rc<Vec<ConstantBlock>>, filter: &str) -> View {
    let mut nodes = Vec::new();
    for (index, ConstantBlock { block, .. }) in blocks.iter().enumerate() {
        nodes.push((0, Node::Block(index)));
        if filter.is_empty() {
            block.constants.iter().for_each(|constant| add(&mut nodes, constant.name.clone(), constant, 1));
        } else {
            let leaves = Constant::leaves(&block.constants).into_iter();
            leaves
                .filter(|(name, _)| name.to_lowercase().contains(filter))
                .for_each(|(name, it)| add(&mut nodes, name, it, 1));
        }
    }
    let depths = nodes.iter().map(|&(depth, _)| depth).collect();
    let content = move |node: usize| match &nodes[node] {
        (_, Node::Block(index)) => heading(session, &blocks[*index]),
        (depth, Node::Value { name, text, type_name, has_value }) => {
            let (depth, ink) = (*depth, if *has_value { "value" } else { "value muted" });
            let name = txt("name", name.clone()).title(name.clone()).css(move || format!("--depth: {depth}"));
            (name, txt(ink, text.clone()).title(text.clone()), txt("type", type_name.clone())).into()
        }
    };
    untrack(|| {
        el("constants stack")
            .children(tree(
                "Constants",
                Vec::<u32>::into_iter(depths)
                    .enumerate()
                    .map(|(at, depth)| TreeNode { depth, key: at.to_string(), begins_open: depth < 1 })
                    .collect(),
                TreeState::of(session, "shaders.constants"),
                content,
            ))
            .into()
    })
}

fn add(nodes: &mut Vec<(u32, Node)>, name: String, constant: &Constant, depth: u32) {
    let value = |name, text: &str, type_name: &str, has_value| Node::Value {
        name,
        text: text.into(),
        type_name: type_name.into(),
        has_value,
    };
    nodes.push((depth, value(name, &preview(constant), &constant.type_name, !constant.values.is_empty())));
    if constant.content == Content::Value && constant.text.contains(';') {
        let rows = constant.text.split("; ").enumerate();
        nodes.extend(rows.map(|(row, text)| (depth + 1, value(format!("row {row}"), text, "", true))));
    }
    constant.members.iter().for_each(|member| add(nodes, member.name.clone(), member, depth + 1));
}

fn preview(constant: &Constant) -> String {
    if constant.members.is_empty() {
        return constant.text.clone();
    }
    let shown = constant.members.iter().take(PREVIEWED).map(|member| match member.values.len() {
        _ if !member.members.is_empty() => "{…}".into(),
        0 | 1 => member.text.clone(),
        _ => format!("({})", member.text),
    });
    shown.chain((constant.members.len() > PREVIEWED).then(|| "…".into())).collect::<Vec<_>>().join(", ")
}

fn heading(session: Session, ConstantBlock { block, buffer_name }: &ConstantBlock) -> View {
    let buffer = block.buffer.map(|(id, offset)| {
        let label = if offset == 0 { buffer_name.clone() } else { format!("{buffer_name} + {offset}") };
        View::from(link(label, move || buffers::show(session, id, "", offset)))
    });
    let replayed = block.provenance.is_replayed.then(|| View::from(txt("badge", "from replay")));
    let parts = (tags::b().children(block.name.clone()), txt("muted", block.slot.clone()), buffer, replayed);
    tags::span().class("block").children(parts).into()
}
