//! A JSON report, with the output that it came in.

use std::process::{Command, Output};

use serde_json::Value;

pub struct Report {
    pub json: Value,
    pub output: Output,
}

impl Report {
    pub fn of(command: &mut Command) -> Report {
        let output = command.output().unwrap();
        let json = serde_json::from_slice(&output.stdout);
        let json = json.unwrap_or_else(|_| panic!("no report: {output:?}"));
        Report { json, output }
    }

    pub fn cases(&self) -> &[Value] {
        self.json["cases"].as_array().unwrap()
    }

    pub fn case(&self, name: &str) -> &Value {
        let found = self.cases().iter().find(|case| case["name"] == name);
        found.unwrap_or_else(|| panic!("no case {name} in {:#}", self.json))
    }

    pub fn message(&self, name: &str) -> &str {
        self.case(name)["failure"]["message"]
            .as_str()
            .unwrap_or_default()
    }

    pub fn log(&self) -> &str {
        self.json["build"]["log"].as_str().unwrap()
    }

    pub fn has_layer(&self, layer: &str) -> bool {
        self.json["isolation"]
            .as_array()
            .unwrap()
            .contains(&layer.into())
    }

    #[track_caller]
    pub fn assert_all(&self, verdict: &str) {
        let others: Vec<_> = self
            .cases()
            .iter()
            .filter(|case| case["verdict"] != verdict)
            .collect();
        assert!(!self.cases().is_empty(), "{:#}", self.json);
        assert!(
            others.is_empty(),
            "not {verdict}: {:#}\n{}",
            serde_json::json!(others),
            self.log()
        );
    }
}
