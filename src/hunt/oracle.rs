//! A suite's generator and reference, built in or its own: together they make new cases.

use rand::SeedableRng;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::generator::{Generator, Input, Random};
use super::shrink;
use crate::programs::Main;
use crate::run::{GradeError, Trusted};
use crate::sandbox::{Sandbox, Status};
use crate::suite::{Answer, Batch, Case, Suite, Text};

/// A built-in suite's entry in the registry.
#[derive(Clone, Copy)]
pub struct Assignment {
    pub name: &'static str,
    pub reference: Main,
    pub generator: Option<&'static Generator>,
}

enum Reference<'a> {
    Builtin(Main),
    Program(Box<Trusted<'a>>),
}

enum Maker<'a> {
    Builtin(&'static Generator),
    Program(Box<Trusted<'a>>),
}

pub struct Oracle<'a> {
    suite: &'a Suite,
    reference: Reference<'a>,
    maker: Maker<'a>,
    validator: Option<Trusted<'a>>,
}

/// An input, with what the reference makes of it.
#[derive(Clone, Debug)]
pub struct Answered {
    pub input: Input,
    pub stdout: Vec<u8>,
    pub exit: i32,
}

impl<'a> Oracle<'a> {
    /// A program that the suite names comes before the built-in one.
    pub fn new(
        suite: &'a Suite,
        sandbox: &'a Sandbox,
        builtin: Option<Assignment>,
    ) -> Result<Self, GradeError> {
        let build = |role, command: &Option<String>| {
            let build = |command: &String| Trusted::build(suite, sandbox, role, command);
            command.as_ref().map(build).transpose()
        };
        let lacks = |role: &str| {
            let message = format!("the suite has no {role}, so no input can be generated for it");
            let fix =
                "In suite.toml, name a `reference` program and a `generator` that takes a seed.";
            suite.source.place("").error(message).fix(fix)
        };
        let maker = match build("generator", &suite.generator)? {
            Some(program) => Maker::Program(Box::new(program)),
            None => Maker::Builtin(
                builtin
                    .and_then(|b| b.generator)
                    .ok_or_else(|| lacks("generator"))?,
            ),
        };
        let reference = match build("reference", &suite.reference)? {
            Some(program) => Reference::Program(Box::new(program)),
            None => Reference::Builtin(builtin.ok_or_else(|| lacks("reference"))?.reference),
        };
        Ok(Self {
            suite,
            reference,
            maker,
            validator: build("validator", &suite.validator)?,
        })
    }

    /// The suite's generated cases at these indices, each with its input and its answer.
    pub fn generate_cases(&self, indices: &[usize], seed: u64) -> Result<Vec<Case>, GradeError> {
        let generate = |&index: &usize| {
            let case = &self.suite.cases[index];
            let fixed = case
                .generated()
                .and_then(|g| Some(g.seed?.wrapping_add(g.number - 1)));
            let seed = fixed.unwrap_or_else(|| derive_seed(seed, case.name.as_bytes()));
            Ok(self.generate(case, seed)?.into_case(case))
        };
        indices.par_iter().with_max_len(1).map(generate).collect()
    }

    /// Makes an input by the recipe that `case` names, and answers it.
    pub fn generate(&self, case: &Case, seed: u64) -> Result<Answered, GradeError> {
        let batch = case.batch();
        let generated = case.generated();
        let recipe = generated.map(|generated| &generated.recipe);
        let mut input = match &self.maker {
            Maker::Builtin(generator) => {
                let (name, names) = (
                    recipe.map_or("", |r| r),
                    generator.recipes.iter().map(|r| r.name),
                );
                let Some(recipe) = generator.recipes.iter().find(|recipe| recipe.name == name)
                else {
                    let known = names.collect::<Vec<_>>().join(", ");
                    let error = case
                        .place
                        .error(format!("the generator has no recipe `{name}`"));
                    return Err(error.fix(format!("It has: {known}.")).into());
                };
                (recipe.make)(&mut Random::seed_from_u64(seed))
            }
            Maker::Program(generator) => {
                let args: Vec<_> = [seed.to_string()]
                    .into_iter()
                    .chain(recipe.cloned())
                    .collect();
                let seen = generator.observe(&generator.workspace()?, &args, &[])?;
                if seen.status != Status::Exited(0) {
                    return Err(generator.failed(&seen, &format!("on seed {seed}")).into());
                }
                Input {
                    args: Vec::new(),
                    stdin: seen.stdout,
                }
            }
        };
        input.args.splice(
            ..0,
            generated
                .iter()
                .flat_map(|generated| generated.args.clone()),
        );
        let expected_exit = batch
            .and_then(|batch| batch.expected.exit)
            .map_or(0, i32::from);
        Ok(self
            .answer(case, input, expected_exit)?
            .map_err(|(program, seen)| {
                program.failed(&seen, &format!("on the input generated from seed {seed}"))
            })?)
    }

    /// The answer to a smaller input, if the reference takes it as it took the larger one.
    pub fn answer_like(
        &self,
        template: &Case,
        input: Input,
        larger: &Answered,
    ) -> Result<Option<Answered>, GradeError> {
        let answered = self.answer(template, input, larger.exit)?.ok();
        Ok(answered.filter(|answered| answered.exit == larger.exit))
    }

    /// The inner error is the program that refused the input, and how.
    fn answer(
        &self,
        template: &Case,
        input: Input,
        expected_exit: i32,
    ) -> Result<Result<Answered, Refusal<'_, 'a>>, GradeError> {
        if let Some(validator) = &self.validator {
            let seen = validator.observe(&validator.workspace()?, &[], &input.stdin)?;
            // 42 is how Kattis's validators accept.
            if !matches!(seen.status, Status::Exited(0 | 42)) {
                return Ok(Err((validator, seen)));
            }
        }
        let (stdout, exit) = match &self.reference {
            Reference::Builtin(main) => {
                let args: Vec<_> = input.args.iter().map(Into::into).collect();
                let mut stdout = Vec::new();
                let exit = main(
                    &args,
                    &mut &input.stdin[..],
                    &mut stdout,
                    &mut std::io::sink(),
                );
                (stdout, exit.into())
            }
            Reference::Program(reference) => {
                let seen = reference.run_case(self.suite, template, &input.batch(template))?;
                if seen.status != Status::Exited(expected_exit) {
                    return Ok(Err((reference, seen)));
                }
                (seen.stdout, expected_exit)
            }
        };
        Ok(Ok(Answered {
            input,
            stdout,
            exit,
        }))
    }

    pub fn simpler(&self, input: &Input) -> Box<dyn Iterator<Item = Input>> {
        match self.maker {
            Maker::Builtin(generator) => (generator.shrink)(input),
            Maker::Program(_) => shrink::by_lines_and_tokens(input),
        }
    }

    /// The clauses that an input exercises, where the generator can tell.
    pub fn clauses(&self, input: &Input) -> Vec<&'static str> {
        match self.maker {
            Maker::Builtin(generator) => (generator.clauses)(input),
            Maker::Program(_) => Vec::new(),
        }
    }
}

type Refusal<'o, 'a> = (&'o Trusted<'a>, crate::sandbox::Observation);

impl Answered {
    /// `template`, with this input and this answer.
    pub fn into_case(self, template: &Case) -> Case {
        let stdout = Text::Inline(self.stdout);
        let answer = match template.generated() {
            Some(generated) => Answer::Generated(generated.clone(), Some(stdout)),
            None => Answer::Given(stdout),
        };
        template.with_batch(Batch {
            answer,
            ..self.input.batch(template)
        })
    }
}

impl Input {
    /// The run of `template`, with this input.
    fn batch(&self, template: &Case) -> Batch {
        Batch {
            args: self.args.clone(),
            stdin: Text::Inline(self.stdin.clone()),
            ..template.batch().cloned().unwrap_or_default()
        }
    }
}

/// A seed for one use of the run's seed. It fits an `int`, as generators in C expect.
pub fn derive_seed(seed: u64, label: &[u8]) -> u64 {
    let digest = Sha256::new()
        .chain_update(seed.to_le_bytes())
        .chain_update(label)
        .finalize();
    u64::from(u32::from_le_bytes([digest[0], digest[1], digest[2], digest[3]]) >> 1)
}
