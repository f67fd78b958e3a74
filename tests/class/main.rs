//! `gridmark class`, the formats for other graders and `gridmark pack`, as an assistant uses them.
#![cfg(target_os = "linux")]

mod exports;
mod formats;
mod gradebooks;
mod overrides;
mod reruns;
mod results;
mod support;
