//! Programs that hang are cut short, and slow ones are not.

use serde_json::Value;

use crate::support::{Rig, verdicts};

/// Each of 16 cases echoes its number, within half a second.
fn echoes() -> Rig {
    let rig = Rig::with_cases("[limits]\ncpu_seconds = 0.3\nwall_seconds = 0.5", "");
    let case = |n| format!("[[case]]\nname = \"{n}\"\nstdin = \"{n}\\n\"\nstdout = \"{n}\\n\"\n");
    rig.write("suite/g/cases.toml", (1..=16).map(case).collect::<String>());
    rig
}

fn cut_short(report: &Value) -> Vec<&str> {
    let cases = report["cases"].as_array().unwrap().iter();
    cases
        .filter(|case| case["cut_short"] == true)
        .map(|case| case["name"].as_str().unwrap())
        .collect()
}

#[test]
fn a_program_that_always_hangs_gets_five_whole_limits_with_any_number_of_jobs() {
    let rig = echoes();
    rig.script("sleeps", "exec sleep 60");
    let [one, many] =
        [1, 16].map(|jobs| rig.json(&format!("grade suite sleeps --no-explain --jobs {jobs}"), 1));
    assert_eq!(verdicts(&one), ["time_limit"; 16]);
    assert_eq!(
        (cut_short(&one).len(), cut_short(&one)),
        (11, cut_short(&many))
    );
    let full = rig.json("grade suite sleeps --no-explain --jobs 16 --full-limits", 1);
    assert!(cut_short(&full).is_empty());
}

#[test]
fn a_program_that_hangs_on_some_cases_and_is_slow_on_the_rest_loses_only_those() {
    let rig = echoes();
    for remainder in 0..3 {
        rig.script(
            "slow",
            &format!(
                "read -r n; [ $((n % 3)) = {remainder} ] && exec sleep 60; sleep 0.1; echo $n"
            ),
        );
        let report = rig.json("grade suite slow --no-explain --jobs 8", 1);
        let want: Vec<_> = (1..=16)
            .map(|n| {
                if n % 3 == remainder {
                    "time_limit"
                } else {
                    "pass"
                }
            })
            .collect();
        assert_eq!((verdicts(&report), cut_short(&report)), (want, vec![]));
    }
}

#[test]
fn a_deadline_marks_the_cases_that_it_comes_before_as_not_graded() {
    let rig = echoes();
    rig.edit(
        "suite/suite.toml",
        "wall_seconds = 0.5",
        "wall_seconds = 50",
    );
    rig.script("stalls", "read -r n; [ $n = 16 ] && exec sleep 60; echo $n");
    let report = rig.json("grade suite stalls --deadline 3 --jobs 16", 2);
    let last = &report["cases"][15];
    assert_eq!(
        (&last["verdict"], &last["not_graded"]),
        (&"skipped".into(), &true.into())
    );
    assert!(
        report["warnings"][0]
            .as_str()
            .unwrap()
            .contains("not final")
    );
}
