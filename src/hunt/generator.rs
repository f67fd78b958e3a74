//! What a built-in assignment supplies so that inputs can be made and shrunk for it.

/// The random stream behind every generated input. It is the same on every platform.
pub type Random = rand_chacha::ChaCha8Rng;

/// Everything that one run of a program is given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Input {
    pub args: Vec<String>,
    pub stdin: Vec<u8>,
}

/// One way to make an input, which a case asks for with `generate = "NAME"`.
pub struct Recipe {
    pub name: &'static str,
    pub make: fn(&mut Random) -> Input,
}

/// Every input that a generator makes or shrinks to has one right answer under the stated
/// clauses, and is small enough for a plain solution.
pub struct Generator {
    pub recipes: &'static [Recipe],
    /// Strictly simpler inputs, the boldest cuts first.
    pub shrink: fn(&Input) -> Box<dyn Iterator<Item = Input>>,
    /// The stated clauses that an input exercises, the most particular first.
    pub clauses: fn(&Input) -> Vec<&'static str>,
}
