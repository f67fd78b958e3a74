//! The JSON report.

use serde::Serialize;

pub fn render(data: &impl Serialize) -> String {
    // Only a map with keys other than strings can fail, and no report has one.
    serde_json::to_string_pretty(data).unwrap_or_default() + "\n"
}
