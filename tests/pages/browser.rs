//! Headless Chromium, driven through its DevTools protocol on a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

/// `timeout` ends a browser that hangs, and with it the wait for its answer.
const START: &str = r#"[ "$(id -u)" = 0 ] && set -- "$@" --no-sandbox
exec timeout 300 chromium --headless --remote-debugging-pipe --disable-gpu --disable-quic \
    --no-first-run --disable-background-networking --disable-component-update --disable-sync \
    --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND' "$@" 3<&0 4>&1 </dev/null >/dev/null"#;

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Option<String>,
    has_loaded: bool,
}

impl Browser {
    pub fn start(profile: &Path) -> Self {
        let mut process = Command::new("sh")
            .args(["-c", START, "sh"])
            .arg(format!("--user-data-dir={}", profile.display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self {
            process,
            answers,
            session: None,
            has_loaded: false,
        };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attach = json!({ "targetId": tab["targetId"], "flatten": true });
        let attached = browser.call("Target.attachToTarget", attach);
        browser.session = attached["sessionId"].as_str().map(Into::into);
        browser.call("Page.enable", json!({}));
        browser
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let mut message = json!({ "id": 1, "method": method, "params": params });
        if let Some(session) = &self.session {
            message["sessionId"] = json!(session);
        }
        write!(self.process.stdin.as_mut().unwrap(), "{message}\0").unwrap();
        loop {
            let mut answer = self.receive();
            if answer["id"] == 1 {
                assert_eq!(answer["error"], Value::Null, "{message}");
                return answer["result"].take();
            }
        }
    }

    fn receive(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.answers.read_until(0, &mut bytes).unwrap();
        assert_eq!(bytes.pop(), Some(0), "Chromium has ended");
        let message: Value = serde_json::from_slice(&bytes).unwrap();
        assert_ne!(
            message["method"], "Page.javascriptDialogOpening",
            "a page ran alert()"
        );
        self.has_loaded |= message["method"] == "Page.loadEventFired";
        message
    }

    /// The value of a JavaScript expression in the page.
    pub fn value(&mut self, expression: &str) -> Value {
        let asked = json!({ "expression": expression, "returnByValue": true });
        let mut answer = self.call("Runtime.evaluate", asked);
        assert_eq!(answer["exceptionDetails"], Value::Null, "{expression}");
        answer["result"]["value"].take()
    }

    /// The text of each element that a selector finds.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let all =
            format!("[...document.querySelectorAll({selector:?})].map(e => e.textContent.trim())");
        serde_json::from_value(self.value(&all)).unwrap()
    }

    pub fn click(&mut self, selector: &str) {
        self.value(&format!("document.querySelector({selector:?}).click()"));
    }

    pub fn open(&mut self, page: &Path) {
        let url = format!("file://{}", page.display());
        self.navigate(|browser| drop(browser.call("Page.navigate", json!({ "url": url }))));
    }

    pub fn follow(&mut self, link: &str) {
        self.navigate(|browser| browser.click(link));
    }

    fn navigate(&mut self, leave: impl FnOnce(&mut Self)) {
        self.value("window.isOld = true");
        leave(self);
        // The blank page's own load may be announced late.
        loop {
            while !std::mem::take(&mut self.has_loaded) {
                self.receive();
            }
            if self.value("!window.isOld && document.readyState == 'complete'") == true {
                return;
            }
        }
    }
}

impl Drop for Browser {
    /// Chromium exits when its pipe closes, which `wait` does first.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
