fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // `cargo xtask page` follows the relocations to split the module.
    println!("cargo::rustc-link-arg-bin=page=--emit-relocs");
}
