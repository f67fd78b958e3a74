//! Set cover: the fewest inputs that between them kill every mutant.

/// Set cover is NP-hard, so the search settles for its best cover after this many steps.
const MOST_STEPS: usize = 100_000;

/// `killers[m]` lists the inputs that kill mutant `m`, and is not empty. Returns inputs, sorted.
pub fn fewest(killers: &[Vec<usize>]) -> Vec<usize> {
    let (mut best, mut steps) = (None, 0);
    search(
        killers.iter().collect(),
        &mut Vec::new(),
        &mut best,
        &mut steps,
    );
    let mut best = best.unwrap_or_default();
    best.sort_unstable();
    best
}

/// Branches on the mutant with the fewest killers, and tries the most useful of them first. The
/// first cover that it reaches is therefore a greedy one.
fn search(
    alive: Vec<&Vec<usize>>,
    chosen: &mut Vec<usize>,
    best: &mut Option<Vec<usize>>,
    steps: &mut usize,
) {
    let Some(&hardest) = alive.iter().min_by_key(|killers| killers.len()) else {
        *best = Some(chosen.clone());
        return;
    };
    let spared_by = |input: usize| {
        alive
            .iter()
            .filter(move |killers| !killers.contains(&input))
    };
    let mut inputs = hardest.clone();
    inputs.sort_by_cached_key(|&input| spared_by(input).count());
    for input in inputs {
        *steps += 1;
        let is_settled = |best: &Vec<_>| chosen.len() + 1 >= best.len() || *steps > MOST_STEPS;
        if best.as_ref().is_some_and(is_settled) {
            return;
        }
        chosen.push(input);
        search(spared_by(input).copied().collect(), chosen, best, steps);
        chosen.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cover_is_the_smallest_even_where_the_greedy_one_is_not() {
        // Input 2 kills the most, four of six, but 0 and 1 are both needed for the rest.
        let killers = [
            vec![0, 2],
            vec![0, 2],
            vec![0, 3],
            vec![1, 2],
            vec![1, 2],
            vec![1, 4],
        ];
        assert_eq!(fewest(&killers), [0, 1]);
    }
}
