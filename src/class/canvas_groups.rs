//! Settles Canvas's names that can be read in two ways.
//!
//! `team_7_101_5001_a.c` is user 101's `a.c` for the group `team_7`, or user 7's `5001_a.c`. There is
//! no third reading, because Canvas removes a number that has an underscore on both sides.

use std::collections::BTreeMap;

use super::layout::Label;
use super::names::are_alike;

/// The name of each user id in Canvas's gradebook. Empty where there is no such gradebook.
pub type Users = BTreeMap<String, String>;

/// Groups are numbered from 1, and a site has more users than this.
const HIGHEST_GROUP: u64 = 99;

/// Gives each label its right reading, or where two fit the gradebook, both ids.
pub fn settle(labels: Vec<&mut Label>, users: &Users) {
    let mut uses = BTreeMap::<_, usize>::new();
    for label in &labels {
        *uses.entry((label.id.clone(), label.upload)).or_default() += 1;
    }
    for label in labels {
        let Some(as_group) = label.as_numbered_group() else {
            continue;
        };
        let user = users.get(&label.id);
        if user.is_some_and(|name| are_alike(name, &label.student)) {
            continue;
        }
        // No two uploads have one number.
        let must_be_group = uses[&(label.id.clone(), label.upload)] > 1;
        let is_small = label.id.parse().is_ok_and(|id: u64| id <= HIGHEST_GROUP);
        match (user.is_some(), users.contains_key(&as_group.id)) {
            _ if must_be_group => *label = as_group,
            (false, is_user) if is_user || is_small => *label = as_group,
            (true, is_user) if is_user || is_small => {
                let other_id = Some(label.id.clone());
                *label = Label {
                    other_id,
                    ..as_group
                };
            }
            _ => {}
        }
    }
}
