//! Compiles `schema/` twice over: into a table for the interpreter, and into typed readers.

use std::{env, error::Error, fs, path::Path};

use rdc_schema::{
    Schema,
    compile::{compile_folders, typed_readers},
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
    let write = |name: &str, schema: &Schema, shared: &Schema| -> Result<(), Box<dyn Error>> {
        fs::write(format!("{out}/{name}.schema"), postcard::to_allocvec(schema)?)?;
        Ok(fs::write(format!("{out}/{name}.rs"), typed_readers(schema, shared))?)
    };

    let root = Path::new("schema");
    let (common, dxgi) = (compile_folders(root, &["common"])?, compile_folders(root, &["common", "dxgi"])?);
    write("common", &common, &Schema::default())?;
    write("dxgi", &dxgi, &common)?;
    for (name, folders) in APIS {
        write(name, &compile_folders(root, folders)?, if folders.contains(&"dxgi") { &dxgi } else { &common })?;
    }
    Ok(())
}
