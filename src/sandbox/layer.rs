//! The layers of isolation, as users see them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layer {
    Landlock,
    Seccomp,
    Namespaces,
    DropRoot,
    Limits,
}

impl Layer {
    pub const ALL: [Layer; 5] = [
        Layer::Landlock,
        Layer::Seccomp,
        Layer::Namespaces,
        Layer::DropRoot,
        Layer::Limits,
    ];

    /// Reports carry this name, so it must not change.
    pub fn name(self) -> &'static str {
        match self {
            Layer::Landlock => "landlock",
            Layer::Seccomp => "seccomp",
            Layer::Namespaces => "namespaces",
            Layer::DropRoot => "drop-root",
            Layer::Limits => "limits",
        }
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Layer::Landlock => "keeps programs away from your files",
            Layer::Seccomp => "keeps them off the network and away from your other programs",
            Layer::Namespaces => "gives each run a /tmp of its own; not essential",
            Layer::DropRoot => "takes root's powers away; needed only when you are root",
            Layer::Limits => "caps time, memory, output, disk and processes",
        }
    }
}
