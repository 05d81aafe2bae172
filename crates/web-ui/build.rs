fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // The binder follows the relocations to split the module.
    if cfg!(feature = "split") {
        println!("cargo::rustc-link-arg-bin=page=--emit-relocs");
    }
}
