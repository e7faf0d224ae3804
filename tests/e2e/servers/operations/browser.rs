//! One tab of headless Chromium, driven through the DevTools protocol on a pair of pipes.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{Running, Scratch, eventually};

/// It can resolve no name, so a page that needed anything from elsewhere would fail.
const COMMAND: &str = "exec chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage --no-first-run \
    --no-proxy-server --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' \
    --user-data-dir=profile --window-size=1440,900 --remote-debugging-pipe about:blank 3<&0 4>&1 0</dev/null 1>&2";

pub struct Browser {
    process: Running,
    messages: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
    /// Exceptions and refused loads, of which a sound page has none.
    pub faults: Vec<Value>,
}

impl Browser {
    pub fn open(scratch: &Scratch, url: &str) -> Self {
        let (mut command, log) = (scratch.command("sh", &["-c", COMMAND]), scratch.path("chromium.log"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::create(log).unwrap());
        let mut process = Running::start(&mut command);
        let messages = BufReader::new(process.0.stdout.take().unwrap());
        let mut browser = Self { process, messages, session: None, calls: 0, faults: Vec::new() };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached =
            browser.call("Target.attachToTarget", json!({"targetId": tab["targetId"], "flatten": true}));
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Runtime", "Log", "Page"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Page.navigate", json!({"url": url}));
        browser
    }

    /// Null while the page is still loading.
    pub fn evaluate(&mut self, script: &str) -> Value {
        self.call("Runtime.evaluate", json!({"expression": script, "returnByValue": true}))["result"]["value"]
            .take()
    }

    /// Waits until some element that the selector finds has this text in it.
    pub fn see(&mut self, selector: &str, text: &str) {
        let script = format!("!!{}", finding(selector, text));
        eventually(&format!("{selector} shows {text}"), || self.evaluate(&script) == true);
    }

    /// Waits for such an element, and clicks it.
    pub fn click(&mut self, selector: &str, text: &str) {
        self.see(selector, text);
        self.evaluate(&format!("{}.click()", finding(selector, text)));
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.calls += 1;
        let mut request = json!({"id": self.calls, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        write!(self.process.0.stdin.as_ref().unwrap(), "{request}\0").unwrap();
        loop {
            let mut bytes = Vec::new();
            self.messages.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium has ended");
            let mut message: Value = serde_json::from_slice(&bytes).unwrap();
            match message["method"].as_str() {
                None if message["id"] == self.calls => return message["result"].take(),
                Some("Page.javascriptDialogOpening") => panic!("a script opened a dialog: {message}"),
                Some("Runtime.exceptionThrown") => self.faults.push(message),
                Some("Log.entryAdded") if message["params"]["entry"]["source"] == "security" => {
                    self.faults.push(message)
                }
                _ => {}
            }
        }
    }
}

/// Closing the pipe ends Chromium in good order, with the processes that it has started.
impl Drop for Browser {
    fn drop(&mut self) {
        drop(self.process.0.stdin.take());
        _ = self.process.0.wait();
    }
}

fn finding(selector: &str, text: &str) -> String {
    format!(
        "[...document.querySelectorAll({})].find((each) => each.textContent.includes({}))",
        json!(selector),
        json!(text)
    )
}
