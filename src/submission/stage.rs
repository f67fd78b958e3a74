//! Makes the copy of a submission that is built: unpacked, and free of litter and old binaries.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::archive::{self, Budget};
use super::languages::Language;
use super::{SubmissionError, Unjudged, headers, make, tree};
use crate::sandbox::{Sandbox, Scratch};
use crate::text;

const MOST_NESTED_ARCHIVES: usize = 3;

pub struct Staged {
    pub(super) scratch: Scratch,
    /// The submission's own name, if it is one file that is ready to run.
    pub(super) executable: Option<PathBuf>,
    /// Symbolic links that lead out of the submission, and where to. They are not copied.
    pub(super) links: Vec<(PathBuf, PathBuf)>,
    /// Binaries, and documents named as sources, that came with it and were removed.
    pub(super) discarded: Vec<PathBuf>,
}

impl Staged {
    pub fn new(submission: &Path, sandbox: &Sandbox) -> Result<Self, SubmissionError> {
        Self::adjusted(submission, None, None, sandbox)
    }

    /// `overlay` is laid over the copy. `secret` is a folder to leave out, should it lie inside.
    pub fn adjusted(
        submission: &Path,
        overlay: Option<&Path>,
        secret: Option<&Path>,
        sandbox: &Sandbox,
    ) -> Result<Self, SubmissionError> {
        let metadata = fs::metadata(submission).map_err(|error| unreadable(submission, error))?;
        let mut staged = Self {
            scratch: sandbox.scratch()?,
            executable: None,
            links: Vec::new(),
            discarded: Vec::new(),
        };
        fs::create_dir(staged.root())?;
        let mut budget = Budget::default();
        if metadata.is_dir() {
            staged.copy_folder(submission, secret, &mut budget)?;
        } else if !metadata.is_file() {
            return Err(unreadable(submission, "it is neither a file nor a folder"));
        } else if archive::is_archive(submission) {
            archive::unpack(submission, &staged.root(), &mut budget)?;
        } else {
            staged.copy_lone_file(submission, &mut budget)?;
        }
        if staged.executable.is_none() {
            staged.unpack_nested(&mut budget)?;
            staged.tidy()?;
        }
        if let Some(overlay) = overlay {
            staged.lay_over(overlay)?;
            staged.tidy()?;
        }
        Ok(staged)
    }

    /// The top of the copy. The rest of the scratch folder is for the build's own files.
    pub fn root(&self) -> PathBuf {
        self.scratch.path().join("submission")
    }

    pub fn files(&self) -> io::Result<Vec<PathBuf>> {
        tree::files(&self.root())
    }

    fn copy_folder(
        &mut self,
        folder: &Path,
        secret: Option<&Path>,
        budget: &mut Budget,
    ) -> Result<(), SubmissionError> {
        let top = folder.canonicalize().map_err(|e| unreadable(folder, e))?;
        let secret = secret.and_then(|secret| secret.canonicalize().ok());
        let secret = secret.filter(|secret| !top.starts_with(secret));
        let is_secret = |path: &Path| {
            secret
                .as_ref()
                .is_some_and(|secret| path.starts_with(secret))
        };
        let is_litter = |entry: &walkdir::DirEntry| {
            archive::is_litter(&entry.file_name().to_string_lossy())
                || entry.path().join("CACHEDIR.TAG").exists()
                || entry.path() == self.scratch.path()
                || is_secret(entry.path())
        };
        let entries = WalkDir::new(&top).min_depth(1).into_iter();
        for entry in entries.filter_entry(|entry| !is_litter(entry)) {
            let entry = entry.map_err(|error| unreadable(folder, error))?;
            let relative = entry.path().strip_prefix(&top).unwrap_or(entry.path());
            let copy = self.root().join(relative);
            let real = entry.path().canonicalize().ok();
            let real =
                real.filter(|real| real.starts_with(&top) && real.is_file() && !is_secret(real));
            if let Some(real) = real {
                copy_file(&real, &copy, relative, budget)?;
                continue;
            }
            budget.spend(relative, 0)?;
            if entry.file_type().is_dir() {
                fs::create_dir(copy)?;
            } else if let Ok(target) = fs::read_link(entry.path()) {
                self.links.push((relative.to_owned(), target));
            }
        }
        Ok(())
    }

    /// Copies one file and, with a source, the headers beside it that it includes.
    fn copy_lone_file(&mut self, file: &Path, budget: &mut Budget) -> Result<(), SubmissionError> {
        let name = PathBuf::from(file.file_name().unwrap_or_default());
        let copy = self.root().join(&name);
        copy_file(file, &copy, &name, budget)?;
        let magic = tree::magic(&copy)?;
        let is_script = magic.starts_with(b"#!") && Language::of(file).is_none();
        if is_script || magic.starts_with(b"\x7fELF") {
            tree::make_executable(&copy)?;
            self.executable = Some(name);
            return Ok(());
        }
        let mut unread = vec![copy];
        while let Some(source) = unread.pop() {
            for name in headers::quoted_includes(&tree::read_text(&source)?) {
                let name = Path::new(&name);
                let (header, copy) = (file.with_file_name(name), self.root().join(name));
                let is_beside = name.components().count() == 1 && headers::is_header(name);
                if is_beside && header.is_file() && !header.is_symlink() && !copy.exists() {
                    copy_file(&header, &copy, name, budget)?;
                    unread.push(copy);
                }
            }
        }
        Ok(())
    }

    /// Opens archives inside the submission until sources appear. One beside sources is a backup,
    /// unless those are only scripts, which may be there to plot or test what it holds.
    fn unpack_nested(&self, budget: &mut Budget) -> Result<(), SubmissionError> {
        for depth in 0.. {
            let files = self.files()?;
            let archives: Vec<_> = files.iter().filter(|f| archive::is_archive(f)).collect();
            let languages: Vec<_> = files.iter().filter_map(|file| Language::of(file)).collect();
            if archives.is_empty()
                || languages
                    .iter()
                    .any(|&language| language != Language::Python)
            {
                break;
            }
            if depth == MOST_NESTED_ARCHIVES {
                let reason = format!("archives are nested more than {MOST_NESTED_ARCHIVES} deep");
                return Err(Unjudged::new(reason, "Hand in one archive of the sources.").into());
            }
            for file in &archives {
                let (packed, aside) = (self.root().join(file), self.scratch.path().join("packed"));
                let aside = aside.join(file.file_name().unwrap_or_default());
                fs::create_dir_all(tree::folder_of(&aside))?;
                fs::rename(&packed, &aside)?;
                // In company, an archive gets a folder of its own, so that it overwrites nothing.
                let alone = archives.len() == 1 && languages.is_empty();
                let into = if alone {
                    tree::folder_of(&packed)
                } else {
                    &packed
                };
                archive::unpack(&aside, into, budget)?;
                fs::remove_file(aside)?;
            }
        }
        Ok(())
    }

    /// Removes binaries, and saves sources as the tools on Linux expect them.
    fn tidy(&mut self) -> io::Result<()> {
        for file in self.files()? {
            let path = self.root().join(&file);
            if Language::of(&file).is_some() && is_document(&path)? {
                fs::remove_file(path)?;
                self.discarded.push(file);
            } else if Language::of(&file).is_some()
                || headers::is_header(&file)
                || make::is_makefile(&file)
            {
                fs::write(&path, text::clean(&fs::read(&path)?))?;
            } else if is_binary(&path)? && self.executable.as_ref() != Some(&file) {
                fs::remove_file(path)?;
                self.discarded.push(file);
            }
        }
        Ok(())
    }

    /// Puts each file over the one whose path ends like its own, or else beside the sources.
    fn lay_over(&self, overlay: &Path) -> Result<(), SubmissionError> {
        let files = self.files()?;
        let sources = files.iter().filter(|file| Language::of(file).is_some());
        let beside_sources = tree::common_folder(sources.map(PathBuf::as_path));
        for new in tree::files(overlay).map_err(|error| unreadable(overlay, error))? {
            let like = files.iter().filter(|old| tree::ends_with(old, &new));
            let old = like.min_by_key(|old| old.components().count());
            let place = old.cloned().unwrap_or_else(|| beside_sources.join(&new));
            let copy = self.root().join(place);
            copy_file(&overlay.join(&new), &copy, &new, &mut Budget::default())?;
        }
        Ok(())
    }
}

fn copy_file(
    from: &Path,
    to: &Path,
    name: &Path,
    budget: &mut Budget,
) -> Result<(), SubmissionError> {
    let unreadable = |error| unreadable(from, error);
    budget.spend(name, fs::metadata(from).map_err(unreadable)?.len())?;
    Ok(tree::write(to, &fs::read(from).map_err(unreadable)?)?)
}

/// Whether a file is a PDF or a word processor's, whatever its name says.
fn is_document(path: &Path) -> io::Result<bool> {
    let magic = tree::magic(path)?;
    Ok([&b"%PDF"[..], br"{\rtf", b"PK\x03\x04"]
        .iter()
        .any(|known| magic.starts_with(known)))
}

/// Whether a file is a compiler's product, for Linux, macOS, Windows or the JVM.
fn is_binary(path: &Path) -> io::Result<bool> {
    const MAGIC: [&[u8]; 6] = [
        b"\x7fELF",
        b"\xcf\xfa\xed\xfe",
        b"\xca\xfe\xba\xbe",
        b"MZ\x90\0",
        b"!<arch>",
        b"gpch",
    ];
    let (name, magic) = (tree::lower_name(path), tree::magic(path)?);
    let by_name = [".o", ".obj", ".exe", ".pyc"]
        .iter()
        .any(|end| name.ends_with(end));
    Ok(by_name || MAGIC.iter().any(|known| magic.starts_with(known)))
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> SubmissionError {
    let reason = format!("{} cannot be read: {cause}", path.display());
    Unjudged::new(reason, "Check the path and its permissions.").into()
}
