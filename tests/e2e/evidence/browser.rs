//! Headless Chromium, driven over the DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::Scratch;

const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync --disable-dev-shm-usage";

pub struct Browser {
    child: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    sent: u64,
    events: Vec<Value>,
    /// Its profile, which outlives it.
    _home: Scratch,
}

impl Browser {
    /// Starts the `chromium` on `PATH`, and returns once it has loaded `page`.
    pub fn open(page: &Path) -> Self {
        let home = Scratch::new();
        // Chromium refuses to start as root with its sandbox on.
        let sandbox = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
        let start =
            format!("exec chromium {FLAGS} {sandbox} --user-data-dir=profile 3<&0 4>&1 >&2");
        let mut command = home.command("bash");
        command.args(["-c", &start]).env("PATH", std::env::var_os("PATH").unwrap());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut browser =
            Self { child, replies, session: None, sent: 0, events: vec![], _home: home };

        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": target["targetId"], "flatten": true});
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Page", "Network", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Page.navigate", json!({"url": url::Url::from_file_path(page).unwrap()}));
        while browser.events("Page.loadEventFired").is_empty() {
            browser.receive();
        }
        browser
    }

    /// `scheme` is `light` or `dark`.
    pub fn show_as(&mut self, width: u32, scheme: &str) {
        let screen =
            json!({"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        self.call("Emulation.setEmulatedMedia", features);
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        let request = json!({"expression": expression, "returnByValue": true});
        let mut reply = self.call("Runtime.evaluate", request);
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    /// The text of each element that matches and can be seen, with white space collapsed.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let texts = self.evaluate(&format!(
            "[...document.querySelectorAll({})].filter(it => it.checkVisibility())
                .map(it => it.innerText.trim().replace(/\\s+/g, ' '))",
            json!(selector)
        ));
        serde_json::from_value(texts).unwrap()
    }

    /// The parameters of each such event so far.
    pub fn events(&self, method: &str) -> Vec<&Value> {
        self.events.iter().filter(|it| it["method"] == method).map(|it| &it["params"]).collect()
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.sent += 1;
        let mut request = json!({"id": self.sent, "method": method, "params": params});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        write!(self.child.stdin.as_ref().unwrap(), "{request}\0").unwrap();
        loop {
            if let Some(mut reply) = self.receive() {
                assert!(reply["error"].is_null(), "{method}: {reply}");
                return reply["result"].take();
            }
        }
    }

    /// The next message if it is a reply. An event is kept for later.
    fn receive(&mut self) -> Option<Value> {
        let mut bytes = Vec::new();
        self.replies.read_until(0, &mut bytes).unwrap();
        assert_eq!(bytes.pop(), Some(0), "chromium is not on PATH, or has ended");
        let message: Value = serde_json::from_slice(&bytes).unwrap();
        assert_ne!(message["method"], "Page.javascriptDialogOpening", "a script ran");
        if message["id"].is_null() {
            self.events.push(message);
            return None;
        }
        Some(message)
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // `wait` closes the pipe, on which Chromium exits.
        let _ = self.child.wait();
    }
}
