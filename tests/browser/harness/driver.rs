//! What the tests need of a browser.

use std::path::Path;

use serde_json::Value;

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy)]
pub enum Mouse {
    Move,
    Down,
    Up,
    RightDown,
    RightUp,
}

pub trait Driver {
    fn navigate(&self, url: &str);
    fn reload(&self);
    /// The string that a script's promise gives, or what it threw.
    fn evaluate(&self, script: &str) -> Result<String, String>;
    fn mouse(&self, actions: &[(Mouse, Point)]);
    /// `modifiers` are among `Alt`, `Control` and `Shift`.
    fn press(&self, modifiers: &[&str], key: &str);
    /// Drags files from the desktop, and drops them where `target` says once the page has seen them come.
    fn drop_files(&self, paths: &[&Path], target: &dyn Fn() -> Point);
    /// Gives a file to the first file input that matches.
    fn choose_file(&self, selector: &str, path: &Path);
    fn resize(&self, width: u32, height: u32);
    /// A PNG file, in base 64.
    fn screenshot(&self) -> String;
    fn devtools(&self, method: &str, _parameters: Value) -> Value {
        panic!("only Chromium has {method}")
    }
}
