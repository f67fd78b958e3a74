//! The folder of results. Each file in it is whole, whenever the run is stopped.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::ClassError;

/// Marks the folder as ours, and is locked while a run writes there.
const LOCK: &str = ".gridmark-lock";
const STUDENTS: &str = "students";

pub struct Store {
    folder: PathBuf,
    _lock: File,
}

impl Store {
    pub const GRADES: &str = "grades.csv";
    pub const GRADEBOOK: &str = "gradebook.csv";
    pub const CONTEST: &str = "contest.csv";
    pub const INDEX: &str = "index.html";
    pub const SUMMARY: &str = "class.json";
    pub const FEEDBACK: &str = "feedback.zip";
    pub const FAULT_NAMES: &str = ".gridmark-fault-names.json";
    /// A person may fill this one in where it lies.
    pub const MARKS: &str = "marks.csv";
    /// The files that a run replaces without looking at them.
    pub const REPLACED: [&str; 6] = [
        Self::GRADES,
        Self::GRADEBOOK,
        Self::CONTEST,
        Self::INDEX,
        Self::SUMMARY,
        Self::FEEDBACK,
    ];

    pub fn open(folder: &Path) -> Result<Self, ClassError> {
        let in_the_way = Self::REPLACED
            .iter()
            .find(|name| folder.join(name).exists());
        if let Some(name) = in_the_way.filter(|_| !folder.join(LOCK).exists()) {
            let problem = format!("holds a {name} that gridmark did not write; give another --out");
            return Err(ClassError::at(folder, problem));
        }
        let unwritable = |error| ClassError::unwritable(folder, error);
        fs::create_dir_all(folder.join(STUDENTS)).map_err(unwritable)?;
        let lock = File::create(folder.join(LOCK)).map_err(unwritable)?;
        // Some network disks cannot lock at all, which is no reason to refuse them.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(ClassError::at(folder, "another gridmark is writing there"));
        }
        Ok(Self {
            folder: folder.to_owned(),
            _lock: lock,
        })
    }

    /// The name of a student's page or report, from the top of the folder.
    pub fn student_file(file: &str, extension: &str) -> String {
        format!("{STUDENTS}/{file}.{extension}")
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// What an earlier run wrote. A file that is missing or damaged is as good as none.
    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.path(name)).ok()?).ok()
    }

    pub fn write_json(&self, name: &str, data: &impl Serialize) -> Result<(), ClassError> {
        let json = serde_json::to_string_pretty(data);
        self.write(
            name,
            json.map_err(|error| ClassError::unwritable(&self.path(name), error))? + "\n",
        )
    }

    /// Replaces a file in one step. One that would not change keeps its date.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<(), ClassError> {
        let (path, contents) = (self.path(name), contents.as_ref());
        if fs::read(&path).is_ok_and(|old| old == contents) {
            return Ok(());
        }
        // The name is fixed, so that the next run clears what a killed one left.
        let partial = path.with_added_extension("part");
        let written = fs::write(&partial, contents).and_then(|()| fs::rename(&partial, &path));
        written.map_err(|error| {
            let _ = fs::remove_file(&partial);
            ClassError::unwritable(&path, error)
        })
    }
}
