//! Writes values as a person would type them in a TOML file.

use toml_edit::{Array, InlineTable, Table, Value, value};

use crate::sandbox::Limits;

/// A whole number is written with no fraction.
pub fn number(amount: f64) -> Value {
    if amount.fract() == 0.0 {
        (amount as i64).into()
    } else {
        amount.into()
    }
}

/// The keys that turn `usual` into `limits`.
pub fn limit_keys(limits: Limits, usual: Limits) -> InlineTable {
    let amounts = |limits: Limits| {
        [
            ("cpu_seconds", limits.cpu.as_secs_f64()),
            ("wall_seconds", limits.wall.as_secs_f64()),
            ("memory_mib", limits.memory_kib as f64 / 1024.0),
            ("output_mib", limits.output_bytes as f64 / 1024.0 / 1024.0),
            ("stack_mib", limits.stack_kib as f64 / 1024.0),
        ]
    };
    // Setting the CPU time also sets the wall time.
    let differs = |(new, old): &((&str, f64), _)| {
        new != old || (new.0 == "wall_seconds" && limits.cpu != usual.cpu)
    };
    let changed = amounts(limits)
        .into_iter()
        .zip(amounts(usual))
        .filter(differs);
    changed
        .map(|((key, amount), _)| (key, number(amount)))
        .collect()
}

pub fn set(table: &mut Table, key: &str, new: Option<impl Into<Value>>) {
    if let Some(new) = new {
        table[key] = value(new);
    }
}

pub fn list(items: impl IntoIterator<Item = impl Into<Value>>) -> Option<Array> {
    Some(Array::from_iter(items)).filter(|list| !list.is_empty())
}
