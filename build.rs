//! Decides whether the harness is built, and prepares the files that it embeds.

use std::{env, io};

fn main() -> io::Result<()> {
    // `cfg(harness)` is the feature, on a system that has a sandbox. Elsewhere a plain
    // `cargo install` still gives the references.
    println!("cargo::rustc-check-cfg=cfg(harness)");
    println!("cargo::rerun-if-changed=build.rs");
    let has_sandbox = env::var_os("CARGO_CFG_UNIX").is_some();
    if cfg!(feature = "harness") && has_sandbox {
        println!("cargo::rustc-cfg=harness");
        // A file added to an embedded folder must cause a rebuild.
        for folder in ["golden", "spec", "templates", "tests/submissions"] {
            println!("cargo::rerun-if-changed={folder}");
        }
        #[cfg(feature = "harness")]
        pack_samples()?;
    }
    Ok(())
}

/// The sample submissions are compressed, so that `strings gridmark` shows no solution.
#[cfg(feature = "harness")]
fn pack_samples() -> io::Result<()> {
    let folder = std::path::PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    let file = std::fs::File::create(folder.join("samples.tar.gz"))?;
    let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(
        file,
        flate2::Compression::best(),
    ));
    archive.mode(tar::HeaderMode::Deterministic);
    archive.append_dir_all("", "tests/submissions")?;
    archive.into_inner()?.finish().map(drop)
}
