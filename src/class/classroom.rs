//! Recognises the clones of a GitHub Classroom assignment: `SLUG-submissions/SLUG-LOGIN/`.

use std::collections::BTreeMap;

use super::sheet::Sheet;

/// What `gh classroom clone student-repos` adds to the assignment's slug to name its folder.
const FOLDER_ENDING: &str = "-submissions";

/// The text before the login in each clone's name, if these folders are an assignment's clones.
///
/// The folder's own name is the better guide, since a few logins may start alike by chance.
pub fn prefix(parent: &str, folders: &[&str], are_clones: impl Fn() -> bool) -> Option<String> {
    let is_shared = |prefix: &str| {
        let has_login = |name: &&str| name.len() > prefix.len() && name.starts_with(prefix);
        !folders.is_empty() && folders.iter().all(has_login)
    };
    let slug = parent
        .strip_suffix(FOLDER_ENDING)
        .map(|slug| format!("{slug}-"));
    if let Some(slug) = slug.filter(|slug| is_shared(slug)) {
        return Some(slug);
    }
    let [first, _, ..] = folders else {
        return None;
    };
    let mut prefixes = first.rmatch_indices('-').map(|(at, _)| &first[..=at]);
    let longest = prefixes.find(|prefix| is_shared(prefix))?;
    // `student-01` and `student-02` are names, and not logins.
    let has_letters = |name: &&str| name[longest.len()..].contains(char::is_alphabetic);
    (folders.iter().any(has_letters) && are_clones()).then(|| longest.to_owned())
}

/// From Classroom's roster or its table of grades: what the course calls each lower-case login.
pub fn identifiers(csv: &[u8]) -> Option<BTreeMap<String, String>> {
    let columns = |sheet: &Sheet| {
        let header = sheet.rows.first()?;
        let identifier = header.find_any(&["identifier", "roster_identifier"])?;
        Some(Ok((header.find("github_username")?, identifier)))
    };
    let (sheet, (login, identifier)) = Sheet::recognise(csv, columns).ok()??;
    let rows = sheet.rows.iter().skip(1);
    let pairs = rows.map(|row| (row.text(login).to_lowercase(), row.text(identifier)));
    Some(
        pairs
            .filter(|(_, identifier)| !identifier.is_empty())
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::prefix;

    #[test]
    fn the_folder_s_name_keeps_logins_that_start_alike_whole() {
        let clones = ["hw-1-cs-ann", "hw-1-cs-bo"];
        assert_eq!(
            prefix("hw-1-submissions", &clones, || false).unwrap(),
            "hw-1-"
        );
        assert_eq!(prefix("renamed", &clones, || true).unwrap(), "hw-1-cs-");
        assert_eq!(prefix("renamed", &clones, || false), None);
        assert_eq!(prefix("renamed", &clones[..1], || true), None);
    }
}
