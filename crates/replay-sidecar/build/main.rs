//! Writes the parts of the binary that are made from other files.

mod page;
mod vulkan;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed=build");
    page::embed(&out)?;
    vulkan::generate(&out)
}
