//! Packs the students' pages as the zip that Moodle takes under "Upload multiple feedback files".

use std::fs;
use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::error::ClassError;
use super::gradebook::{Participant, in_folder_name};
use super::layout::Site;
use super::roster::Roster;
use super::store::Store;

/// Whom Moodle's folders name. Only the worksheet can tell that one is a group's.
pub fn participants(roster: &Roster) -> Vec<Participant<'_>> {
    let students = roster.submissions.iter().flat_map(|one| &one.students);
    let students =
        students.filter(|student| student.site == Site::Moodle && !student.id.is_empty());
    students
        .map(|student| Participant {
            name: &student.name,
            id: &student.id,
            file: &student.file,
        })
        .collect()
}

pub fn write_zip(store: &Store, participants: &[Participant]) -> Result<(), ClassError> {
    let pack = || {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for Participant { name, id, file } in participants {
            // Moodle splits at underscores and reads the id second. Before 4.1 it needs the last one.
            let name = in_folder_name(name);
            let folder = format!(
                "{}_{id}_assignsubmission_file_",
                name.trim_start_matches('.')
            );
            zip.start_file(
                format!("{folder}/feedback.html"),
                SimpleFileOptions::default(),
            )?;
            zip.write_all(&fs::read(store.path(&Store::student_file(file, "html")))?)?;
        }
        zip.finish()
    };
    let zip =
        pack().map_err(|error| ClassError::unwritable(&store.path(Store::FEEDBACK), error))?;
    store.write(Store::FEEDBACK, zip.into_inner())
}
