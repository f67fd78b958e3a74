//! The built-in suites are embedded, so a file added to one must cause a rebuild.

fn main() {
    for folder in ["golden", "spec", "templates"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
