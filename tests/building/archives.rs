//! Submissions that come packed, well or badly.

use std::io::{Cursor, Write};

use flate2::write::GzEncoder;
use zip::write::SimpleFileOptions;

use crate::support::{DOUBLER_C, Rig};

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(contents).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// One entry, whose header may claim any size.
fn tar_gz(name: &str, kind: tar::EntryType, size: u64, contents: &[u8]) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(kind);
    header.set_size(size);
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    tar.append_data(&mut header, name, contents).unwrap();
    tar.into_inner().unwrap().finish().unwrap()
}

#[test]
fn an_archive_inside_an_archive_is_opened_and_litter_is_ignored() {
    let source = DOUBLER_C.as_bytes();
    let inner = tar_gz(
        "devoir é 1/main.c",
        tar::EntryType::Regular,
        source.len() as u64,
        source,
    );
    let rig = Rig::doubling();
    rig.write(
        "hw.zip",
        zip(&[
            ("a\\hw.tar.gz", &inner),
            ("__MACOSX/x.c", source),
            ("a/._x.c", source),
        ]),
    );
    rig.run("grade suite hw.zip").success();
}

#[test]
fn a_bad_archive_is_unjudged_with_the_cause() {
    let source = DOUBLER_C.as_bytes();
    let good = zip(&[("main.c", source)]);
    let nested = (0..5).fold(good.clone(), |inner, _| zip(&[("inner.zip", &inner)]));
    let deep = "d/".repeat(40) + "main.c";
    for (archive, cause) in [
        (good[..good.len() / 2].to_vec(), "corrupt"),
        (Vec::new(), "corrupt"),
        (zip(&[("../main.c", source)]), "leaves its folder"),
        (zip(&[("/main.c", source)]), "leaves its folder"),
        (
            zip(&[("a", b""), ("a/main.c", source)]),
            "both a file and a folder",
        ),
        (zip(&[(&deep, source)]), "32 deep"),
        (tar_gz("main.c", tar::EntryType::Symlink, 0, b""), "a link"),
        (
            tar_gz("main.c", tar::EntryType::Regular, 1 << 40, b""),
            "more than 256 MiB",
        ),
        (nested, "nested more than 3"),
    ] {
        let rig = Rig::doubling();
        let reason = rig.write("hw.zip", archive).unjudged("grade suite hw.zip");
        assert!(reason.contains(cause), "{reason} lacks {cause}");
    }
}

#[test]
fn a_loose_script_does_not_hide_the_archive_beside_it() {
    let rig = Rig::doubling();
    rig.write("hw/code.zip", zip(&[("main.c", DOUBLER_C.as_bytes())]))
        .write("hw/plot.py", "");
    rig.run("grade suite hw").success();
}
