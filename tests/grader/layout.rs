//! The source tree's imports run the way that `docs/architecture.md` says.

use std::fs;
use std::path::Path;

use regex::regex;
use walkdir::WalkDir;

/// The modules of `src/`, from the page's line of layers. Each may import only those before it.
fn layers() -> Vec<&'static str> {
    let page = include_str!("../../docs/architecture.md");
    let block = page
        .split("```text\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    block
        .split_whitespace()
        .filter(|word| *word != "<")
        .collect()
}

#[test]
fn each_module_imports_only_the_layers_below_it() {
    let (layers, src) = (layers(), Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let mut imports = 0;
    for entry in WalkDir::new(&src) {
        let path = entry.unwrap().into_path();
        let inside = path.strip_prefix(&src).unwrap();
        let module = inside
            .iter()
            .next()
            .unwrap_or_default()
            .to_str()
            .unwrap()
            .trim_end_matches(".rs");
        if path.extension().is_none_or(|extension| extension != "rs")
            || ["lib", "bin"].contains(&module)
        {
            continue;
        }
        let own = layers.iter().position(|layer| *layer == module);
        let allowed = &layers[..=own.unwrap_or_else(|| panic!("the page does not list {module}"))];
        let source = fs::read_to_string(&path).unwrap();
        for found in regex!(r"\bcrate::(?:(\w+)|\{([\w, ]+)\})").captures_iter(&source) {
            for name in found.extract::<1>().1[0].split(", ") {
                assert!(
                    allowed.contains(&name),
                    "{} imports {name}",
                    inside.display()
                );
                imports += 1;
            }
        }
    }
    assert!(imports > 100, "only {imports} imports were found");
}
