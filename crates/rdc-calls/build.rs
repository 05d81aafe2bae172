//! Compiles `schema/` twice over: into a table for the interpreter, and into typed readers.

use std::{env, error::Error, fmt::Write, fs, path::Path};

use rdc_schema::{
    Schema,
    compile::{compile_folders, layout_types, typed_readers},
};

const APIS: [(&str, &[&str]); 5] = [
    ("vulkan", &["common", "vulkan"]),
    ("gl", &["common", "gl"]),
    ("d3d11", &["common", "dxgi", "d3d11"]),
    ("d3d12", &["common", "dxgi", "d3d12"]),
    ("metal", &["common", "metal"]),
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=schema");
    let out = env::var("OUT_DIR")?;
    let mut macro_rules = String::new();
    let mut write = |name: &str, schema: &Schema, shared: &Schema| -> Result<(), Box<dyn Error>> {
        fs::write(format!("{out}/{name}.schema"), postcard::to_allocvec(schema)?)?;
        fs::write(format!("{out}/{name}.rs"), typed_readers(schema, shared))?;
        let layouts = layout_types(schema).join(", ");
        writeln!(macro_rules, "    ({name}, $then:ident) => {{ $then! {{ {layouts} }} }};")?;
        Ok(())
    };

    let root = Path::new("schema");
    let common = compile_folders(root, &["common"])?;
    let dxgi = compile_folders(root, &["common", "dxgi"])?;
    write("common", &common, &Schema::default())?;
    write("dxgi", &dxgi, &common)?;
    for (name, folders) in APIS {
        let shared = if folders.contains(&"dxgi") { &dxgi } else { &common };
        write(name, &compile_folders(root, folders)?, shared)?;
    }

    let with_layouts = format!(
        "/// `with_layouts!(gl, then)` invokes the macro `then` with the type of each of GL's layouts.\n\
         #[macro_export]\n\
         macro_rules! with_layouts {{\n{macro_rules}}}\n"
    );
    fs::write(format!("{out}/with_layouts.rs"), with_layouts)?;
    Ok(())
}
