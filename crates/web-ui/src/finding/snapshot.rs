//! A part of the page as HTML that needs nothing but the style sheet: no script, no address and no canvas.

use html_escape::{encode_double_quoted_attribute, encode_text};
use web_sys::{CanvasRenderingContext2d, CssStyleDeclaration, Element, HtmlCanvasElement, HtmlInputElement, Node};

use crate::prelude::*;

const LEFT_OUT: &str = "[hidden], dialog, script, style, link, iframe, object, embed, option:not(:checked)";
/// What leads somewhere, or means something only on the living page. `style` and `value` are written anew.
const DROPPED_ATTRIBUTES: &[&str] = &[
    "href",
    "src",
    "id",
    "for",
    "tabindex",
    "autofocus",
    "data-key",
    "aria-busy",
    "aria-activedescendant",
    "style",
    "value",
];
const VOID_TAGS: &[&str] = &["br", "col", "hr", "img", "input", "wbr"];
/// A canvas becomes an `img`, which the style sheet's rules for canvases miss.
const PICTURE_PROPERTIES: &[&str] = &[
    "display",
    "position",
    "left",
    "top",
    "width",
    "height",
    "margin",
    "flex",
    "grid-area",
    "z-index",
    "transform",
    "transform-origin",
    "clip-path",
    "opacity",
    "object-fit",
    "image-rendering",
    "background",
    "border",
    "border-radius",
];

/// The element keeps its size, because canvases and virtual lists were laid out for that.
pub fn html(root: &Element) -> Result<String> {
    let mut out = String::new();
    let size = format!("width: {}px; height: {}px;", root.client_width(), root.client_height());
    write_element(&mut out, root, size)?;
    Ok(out)
}

/// `style` is added to the element's own.
fn write_element(out: &mut String, element: &Element, mut style: String) -> Result<()> {
    if is(element, LEFT_OUT) {
        return Ok(());
    }
    let mut tag = element.local_name();
    let mut attributes = own_attributes(element);
    let mut anchor = String::new();
    if is(element, "canvas, img") {
        let Some(address) = picture_address(element)? else { return Ok(()) };
        tag = "img".into();
        attributes += &attribute("src", &address);
        style += &computed(element, PICTURE_PROPERTIES);
    } else if is(element, "input") {
        attributes += &input_state(element.unchecked_ref());
    } else if is(element, "p div") {
        // A parser would end the paragraph here.
        tag = "span".into();
        style += &computed(element, &["display"]);
    } else if is(element, ".list > .extent") {
        style += "height: auto;";
        let shown = element.first_element_child().map_or(0, |rows| rows.client_height());
        attributes += if element.client_height() > shown { " data-partial" } else { "" };
    } else if is(element, ".list > .extent > .rows") {
        style += "top: 0;";
    } else if let Some(place) = scroll_anchor(element) {
        anchor = place;
        attributes += " data-scrolled";
        let is_static =
            style_of(element).is_some_and(|it| it.get_property_value("position").is_ok_and(|it| it == "static"));
        style += if is_static { "position: relative;" } else { "" };
    }
    style.insert_str(0, &element.get_attribute("style").unwrap_or_default());
    if !style.is_empty() {
        attributes += &attribute("style", &style);
    }
    *out += &format!("<{tag}{attributes}>");
    if !VOID_TAGS.contains(&tag.as_str()) {
        write_children(out, element)?;
        *out += &format!("{anchor}</{tag}>");
    }
    Ok(())
}

fn write_children(out: &mut String, parent: &Element) -> Result<()> {
    if let Some(area) = parent.dyn_ref::<web_sys::HtmlTextAreaElement>() {
        *out += &encode_text(&area.value());
        return Ok(());
    }
    for child in std::iter::successors(parent.first_child(), Node::next_sibling) {
        match child.node_type() {
            Node::ELEMENT_NODE => write_element(out, child.unchecked_ref(), String::new())?,
            Node::TEXT_NODE => *out += &encode_text(&child.text_content().unwrap_or_default()),
            _ => (),
        }
    }
    Ok(())
}

fn is(element: &Element, selector: &str) -> bool {
    element.matches(selector).unwrap_or(false)
}

fn attribute(name: &str, value: &str) -> String {
    format!(" {name}=\"{}\"", encode_double_quoted_attribute(value))
}

fn own_attributes(element: &Element) -> String {
    let names = element.get_attribute_names().into_iter().filter_map(|name| name.as_string());
    let kept = names.filter(|name| !DROPPED_ATTRIBUTES.contains(&name.as_str()));
    kept.map(|name| attribute(&name, &element.get_attribute(&name).unwrap_or_default())).collect()
}

fn input_state(input: &HtmlInputElement) -> String {
    attribute("value", &input.value()) + if input.checked() { " readonly checked" } else { " readonly" }
}

fn style_of(element: &Element) -> Option<CssStyleDeclaration> {
    window().get_computed_style(element).ok()?
}

fn computed(element: &Element, properties: &[&str]) -> String {
    let Some(style) = style_of(element) else { return String::new() };
    let declaration = |name: &&str| {
        let value = style.get_property_value(name).ok().filter(|value| !value.is_empty())?;
        Some(format!("{name}: {value};"))
    };
    properties.iter().filter_map(declaration).collect()
}

/// With no script, a scrolled element returns to its place by snapping to this. A virtual list keeps only the rows that
/// exist, so its place is counted from the first of those.
fn scroll_anchor(element: &Element) -> Option<String> {
    if (element.scroll_top() == 0 && element.scroll_left() == 0) || is(element, "textarea") {
        return None;
    }
    let rows = element.query_selector(":scope > .extent > .rows").ok()?;
    let top_of = |element: &Element| element.get_bounding_client_rect().top();
    let skipped = rows.and_then(|rows| Some(top_of(&rows) - top_of(&rows.parent_element()?))).unwrap_or(0.0);
    let place = format!("left: {}px; top: {}px", element.scroll_left(), f64::from(element.scroll_top()) - skipped);
    Some(format!("<i class=\"scroll-anchor\"{}></i>", attribute("style", &place)))
}

/// The pixels of a canvas or an image, as a PNG in a `data:` address. `None` if it has none.
fn picture_address(element: &Element) -> Result<Option<String>> {
    let canvas = match element.dyn_ref::<web_sys::HtmlImageElement>() {
        Some(image) if image.natural_width() == 0 => return Ok(None),
        Some(image) => canvas_of(image).map_err(Failure::thrown)?,
        None => element.clone().unchecked_into(),
    };
    if canvas.width() == 0 || canvas.height() == 0 {
        return Ok(None);
    }
    let address = canvas.to_data_url().map_err(Failure::thrown)?;
    if !address.starts_with("data:image/") {
        return Err(format!("this browser cannot save a picture of {} × {}", canvas.width(), canvas.height()).into());
    }
    Ok(Some(address))
}

fn canvas_of(image: &web_sys::HtmlImageElement) -> std::result::Result<HtmlCanvasElement, wasm_bindgen::JsValue> {
    let canvas: HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
    canvas.set_width(image.natural_width());
    canvas.set_height(image.natural_height());
    if let Some(context) = canvas.get_context("2d")? {
        context.unchecked_into::<CanvasRenderingContext2d>().draw_image_with_html_image_element(image, 0.0, 0.0)?;
    }
    Ok(canvas)
}
