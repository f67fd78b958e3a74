//! Takes one submission's files out of the export, under the names that its student gave them.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::Export;
use super::export::Kind;
use super::layout::{self, Site};
use super::roster::{Piece, Submission};
use crate::submission::archive::{self, Budget};
use crate::submission::{SubmissionError, Unjudged};
use crate::text;

#[derive(Default)]
pub struct Gathered {
    pub folder: PathBuf,
    /// What was changed on the way, for the student to read.
    pub changes: Vec<String>,
    /// Guesses that a person should check.
    pub doubts: Vec<String>,
}

/// `spare` is an empty folder, used unless the files are already together on disk.
pub fn gather(
    export: &Export,
    submission: &Submission,
    spare: &Path,
) -> Result<Gathered, SubmissionError> {
    let mut gathered = Gathered {
        folder: spare.to_owned(),
        ..Gathered::default()
    };
    let is_whole = |Piece { item, .. }: &Piece| {
        item.kind == Kind::Folder
            || (submission.site == Site::Plain && archive::is_archive(item.name.as_ref()))
    };
    match &submission.pieces[..] {
        [only] if only.item.kind == Kind::Folder => {
            gathered.folder = export.take_folder(&only.item, spare)?.to_owned();
        }
        pieces @ [_, _, ..] if pieces.iter().any(is_whole) => {
            let paths: Vec<_> = pieces.iter().map(|piece| &*piece.item.path).collect();
            let reason = format!("the export holds it more than once: {}", paths.join(", "));
            return Err(Unjudged::new(reason, "Keep only the one to grade.").into());
        }
        files => {
            let (mut names, mut budget) = (Vec::new(), Budget::default());
            for Piece { item, label } in files {
                if archive::is_litter(&label.file) {
                    continue;
                }
                export.take_file(item, &label.file, spare, &mut budget)?;
                if names.contains(&&*label.file) {
                    gathered.doubt_upload(&label.file);
                    names.retain(|name| *name != label.file);
                }
                names.push(&*label.file);
            }
            if submission.site == Site::Canvas {
                gathered.restore_names(&names)?;
            }
        }
    }
    Ok(gathered)
}

impl Gathered {
    fn doubt_upload(&mut self, name: &str) {
        let name = text::escape(name);
        let doubt = format!("{name} was uploaded more than once, and the last was graded");
        self.doubts.push(doubt);
    }

    /// Undoes Canvas's renaming of resubmitted files. `names` are in the order of their upload.
    ///
    /// `part-1.c` may be a real name. It is, if another file mentions it or there is a `part-2.c`.
    fn restore_names(&mut self, names: &[&str]) -> io::Result<()> {
        let originals: Vec<_> = names
            .iter()
            .map(|n| layout::before_resubmission(n))
            .collect();
        let mut is_real = vec![false; names.len()];
        for name in names {
            let contents = text::clean(&fs::read(self.folder.join(name))?).into_owned();
            for (index, other) in names.iter().enumerate() {
                is_real[index] |= other != name
                    && originals[index].is_some()
                    && memmem::find(&contents, layout::stem(other).as_bytes()).is_some();
            }
        }
        for (index, name) in names.iter().enumerate() {
            let Some(original) = originals[index].as_deref().filter(|_| !is_real[index]) else {
                continue;
            };
            let is_replacement = names[..index].contains(&original);
            let alike = originals.iter().flatten().filter(|o| *o == original);
            if !is_replacement && (alike.count() > 1 || names.contains(&original)) {
                continue;
            }
            if is_replacement {
                self.doubt_upload(original);
            }
            fs::rename(self.folder.join(name), self.folder.join(original))?;
            let change = format!("{name}, as Canvas renamed it, was read as {original}.");
            self.changes.push(text::escape(change));
        }
        Ok(())
    }
}
