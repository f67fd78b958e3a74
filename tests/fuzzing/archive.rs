//! Zip and tar archives with any names, links and sizes, and then damaged. Nothing lands outside
//! the folder or past the limits, and an undamaged archive that is accepted has all its files.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use arbitrary::{Arbitrary, Unstructured};
use gridmark::fuzzing::{Budget, SubmissionError, unpack};

const MOST_BYTES: u64 = 1 << 20;
const MOST_FILES: usize = 4;
/// An entry has no more parts than the folder is deep, so even one that escaped would stay in the
/// test's own folder.
const INTO: &str = "1/2/3/4/into";

#[derive(Arbitrary)]
struct Archive {
    format: Format,
    /// Offsets, and the bytes to write there.
    damage: [Option<(u16, u8)>; 2],
    cut_at: Option<u16>,
    entries: [Option<Entry>; 6],
}

#[derive(Arbitrary)]
enum Format {
    Zip,
    Tar,
    TarGz,
}

#[derive(Arbitrary)]
struct Entry {
    is_absolute: bool,
    has_backslashes: bool,
    parts: [Option<Part>; 4],
    kind: Kind,
}

#[derive(Arbitrary)]
enum Part {
    Up,
    Here,
    A,
    B,
    /// Repeated, to pass the longest name that a file may have.
    Other(char, u8),
}

#[derive(Arbitrary)]
enum Kind {
    File(u8),
    LargeFile,
    Folder,
    LinkUp,
}

pub fn check(data: &[u8]) {
    let Ok(archive) = Archive::arbitrary_take_rest(Unstructured::new(data)) else {
        return;
    };
    let top = tempfile::tempdir().unwrap();
    let (top, into) = (top.path(), top.path().join(INTO));
    let entries = archive.entries.iter().flatten();
    let entries: Vec<_> = entries
        .map(|entry| (entry.name(top), &entry.kind))
        .collect();
    let Some(whole) = archive.format.pack(&entries) else {
        return;
    };
    let mut bytes = whole.clone();
    for &(at, byte) in archive.damage.iter().flatten() {
        if !b"./\\".contains(&byte) {
            bytes[usize::from(at) % whole.len()] = byte;
        }
    }
    bytes.truncate(archive.cut_at.map_or(usize::MAX, usize::from));
    fs::create_dir_all(&into).unwrap();
    fs::write(top.join("archive"), &bytes).unwrap();

    let mut budget = Budget::new(MOST_BYTES >> 20, MOST_FILES as u64);
    let unpacked = unpack(&top.join("archive"), &into, &mut budget);
    let mut sizes = Vec::new();
    for (path, metadata) in everything_in(top) {
        assert!(
            metadata.is_file() || metadata.is_dir(),
            "{path:?} is a link"
        );
        if path.starts_with(&into) {
            sizes.extend(metadata.is_file().then_some(metadata.len()));
        } else {
            assert!(
                into.starts_with(&path) || path == top.join("archive"),
                "{path:?} escaped"
            );
        }
    }
    assert!(sizes.len() <= MOST_FILES && sizes.iter().sum::<u64>() <= MOST_BYTES);
    match unpacked {
        Ok(()) if bytes == whole => has_each_file(&into, &entries),
        Ok(()) | Err(SubmissionError::Unjudged(_)) => {}
        Err(error) => panic!("a student's archive is no fault of the machine's: {error}"),
    }
}

/// Other names than these may be litter, such as `.git`. Of two entries with one name, either may win.
fn has_each_file(into: &Path, entries: &[(String, &Kind)]) {
    let path_of =
        |name: &str| -> PathBuf { into.join(name.replace('\\', "/")).components().collect() };
    for (name, kind) in entries {
        let is_plain = name.ends_with(['a', 'b'])
            && name
                .split(['/', '\\'])
                .all(|part| ["a", "b"].contains(&part));
        if is_plain && matches!(kind, Kind::File(_) | Kind::LargeFile) {
            let found = fs::read(path_of(name)).unwrap();
            let mut rivals = entries
                .iter()
                .filter(|(other, _)| path_of(other) == path_of(name));
            assert!(rivals.any(|(_, kind)| kind.contents() == found), "{name}");
        }
    }
}

fn everything_in(folder: &Path) -> Vec<(PathBuf, fs::Metadata)> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let metadata = entry.metadata().unwrap();
        if metadata.is_dir() {
            found.extend(everything_in(&entry.path()));
        }
        found.push((entry.path(), metadata));
    }
    found
}

impl Entry {
    fn name(&self, top: &Path) -> String {
        let root = self
            .is_absolute
            .then(|| format!("{}/outside/1/2/3", top.display()));
        let parts = self.parts.iter().flatten().map(|part| match *part {
            Part::Up => "..".to_owned(),
            Part::Here => ".".to_owned(),
            Part::A | Part::Other('/' | '\\', _) => "a".to_owned(),
            Part::B => "b".to_owned(),
            Part::Other(letter, times) => letter.to_string().repeat(usize::from(times) + 1),
        });
        let parts: Vec<_> = root.into_iter().chain(parts).collect();
        parts.join(if self.has_backslashes { "\\" } else { "/" })
    }
}

impl Kind {
    fn contents(&self) -> Vec<u8> {
        match *self {
            Self::File(byte) => vec![byte; byte.into()],
            Self::LargeFile => vec![0; MOST_BYTES as usize / 2 + 1],
            Self::Folder | Self::LinkUp => Vec::new(),
        }
    }
}

impl Format {
    fn pack(&self, entries: &[(String, &Kind)]) -> Option<Vec<u8>> {
        match self {
            Self::Zip => zip(entries),
            Self::Tar => Some(tar(entries)),
            Self::TarGz => {
                let mut gzip =
                    flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
                gzip.write_all(&tar(entries)).ok()?;
                gzip.finish().ok()
            }
        }
    }
}

/// Fails on two entries of one name.
fn zip(entries: &[(String, &Kind)]) -> Option<Vec<u8>> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, kind) in entries {
        match kind {
            Kind::Folder => zip.add_directory(name, options).ok()?,
            Kind::LinkUp => zip.add_symlink(name, "..", options).ok()?,
            Kind::File(_) | Kind::LargeFile => {
                zip.start_file(name, options).ok()?;
                zip.write_all(&kind.contents()).ok()?;
            }
        }
    }
    Some(zip.finish().ok()?.into_inner())
}

/// The library refuses to write a bad path, so each name goes in a GNU long-name entry.
fn tar(entries: &[(String, &Kind)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    let mut append = |entry_type, contents: &[u8]| {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(entry_type);
        header.set_link_name("..").unwrap();
        header.set_size(contents.len() as u64);
        header.set_cksum();
        tar.append(&header, contents).unwrap();
    };
    for (name, kind) in entries {
        append(tar::EntryType::GNULongName, name.as_bytes());
        let entry_type = match kind {
            Kind::Folder => tar::EntryType::Directory,
            Kind::LinkUp => tar::EntryType::Symlink,
            Kind::File(_) | Kind::LargeFile => tar::EntryType::Regular,
        };
        append(entry_type, &kind.contents());
    }
    tar.into_inner().unwrap()
}
