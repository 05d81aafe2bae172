//! Checks that the folders of each replay back end import one way.

use std::{fs, path::Path};

use anyhow::{Result, ensure};

use crate::shell;

const BACK_ENDS: [&str; 2] = ["rdc-replay-gl", "rdc-replay-vulkan"];
/// Each may import those before it.
const LAYERS: [&str; 6] = ["driver", "plan", "objects", "contents", "commands", "measure"];

pub fn check() -> Result<()> {
    for back_end in BACK_ENDS {
        let source = shell::root().join("crates").join(back_end).join("src");
        for (position, layer) in LAYERS.iter().enumerate() {
            check_folder(&source.join(layer), 1, &LAYERS[..=position])?;
        }
    }
    Ok(())
}

/// `depth` counts the modules from the crate's root to the folder's own.
fn check_folder(folder: &Path, depth: usize, allowed: &[&str]) -> Result<()> {
    for path in shell::entries(folder)? {
        if path.is_dir() {
            check_folder(&path, depth + 1, allowed)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let to_root = "super::".repeat(if path.ends_with("mod.rs") { depth } else { depth + 1 });
            // An inline module of tests is one deeper, and has its own `super`.
            let code = fs::read_to_string(&path)?.replace(&format!("\nuse {to_root}"), "\nuse crate::");
            for module in imports(&code) {
                ensure!(
                    allowed.contains(&module),
                    "{} imports `{module}`, but may import only {allowed:?}",
                    path.display()
                );
            }
        }
    }
    Ok(())
}

/// The first name of each path that starts at `crate`, whether alone or in a group such as `crate::{a::b, c}`.
fn imports(code: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        let Some(group) = path.strip_prefix('{') else {
            names.extend(first_name(path));
            continue;
        };
        names.extend(first_name(group));
        let mut depth = 0;
        for (at, character) in group.char_indices() {
            match character {
                '{' => depth += 1,
                '}' if depth == 0 => break,
                '}' => depth -= 1,
                ',' if depth == 0 => names.extend(first_name(&group[at + 1..])),
                _ => {}
            }
        }
    }
    names
}

fn first_name(path: &str) -> Option<&str> {
    let mut words = path.trim_start().split(|character: char| !character.is_alphanumeric() && character != '_');
    words.next().filter(|name| !name.is_empty())
}

#[test]
fn imports_are_found_alone_and_in_groups() {
    let code = "use crate::{\n    driver::{Gl, formats},\n    plan,\n};\nfn f() { crate::measure::start(a, b) }";
    assert_eq!(imports(code), ["driver", "plan", "measure"]);
}
