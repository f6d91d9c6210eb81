//! A small editor: it talks to `harness lsp`, and keeps its buffers and the diagnostics.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};
use url::Url;

use crate::support::{BINARY, Scratch};

pub struct Client {
    server: Child,
    output: BufReader<ChildStdout>,
    root: PathBuf,
    counter: i32,
    buffers: BTreeMap<String, String>,
    /// Every message from the server so far.
    pub heard: Vec<Value>,
}

impl Client {
    pub fn start(scratch: &Scratch) -> Self {
        Self::with(scratch, json!({}))
    }

    pub fn with(scratch: &Scratch, capabilities: Value) -> Self {
        let mut client = Self::uninitialized(scratch);
        client.request("initialize", json!({"capabilities": capabilities}));
        client.notify("initialized", json!({}));
        client
    }

    pub fn uninitialized(scratch: &Scratch) -> Self {
        // A server that never answers must end the test, not hang it.
        let mut command = scratch.command("timeout");
        command.args(["120", BINARY, "lsp"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let root = scratch.root.clone();
        Self { server, output, root, counter: 0, buffers: BTreeMap::new(), heard: Vec::new() }
    }

    pub fn uri(&self, path: &str) -> String {
        Url::from_file_path(self.root.join(path)).unwrap().into()
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: impl ToString) {
        let body = body.to_string();
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// The next message that fits.
    pub fn until(&mut self, fits: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut header = String::new();
            while !header.ends_with("\r\n\r\n") {
                assert_ne!(self.output.read_line(&mut header).unwrap(), 0, "the server has ended");
            }
            let length = header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap();
            let mut body = vec![0; length];
            self.output.read_exact(&mut body).unwrap();
            let message: Value = serde_json::from_slice(&body).unwrap();
            assert!(!message.to_string().contains("is a bug"), "{message}");
            self.heard.push(message.clone());
            if fits(&message) {
                return message;
            }
        }
    }

    /// The whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.counter += 1;
        let id = self.counter;
        self.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        self.until(|message| message["id"] == id && message["method"].is_null())
    }

    /// The result of a request about a document, or else its error.
    pub fn ask(&mut self, method: &str, path: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({"uri": self.uri(path)});
        let response = self.request(&format!("textDocument/{method}"), params);
        response.get("result").unwrap_or(&response["error"]).clone()
    }

    /// Asks at the `|` in a piece of the document's text.
    #[track_caller]
    pub fn ask_at(&mut self, method: &str, path: &str, marked: &str, mut params: Value) -> Value {
        params["position"] = self.position(path, marked);
        self.ask(method, path, params)
    }

    #[track_caller]
    pub fn position(&self, path: &str, marked: &str) -> Value {
        let text = self.text(path);
        let start = text.find(&marked.replacen('|', "", 1)).expect(marked);
        position(text, start + marked.find('|').unwrap())
    }

    pub fn text(&self, path: &str) -> &str {
        &self.buffers[&self.uri(path)]
    }

    pub fn open(&mut self, path: &str, text: &str) {
        let uri = self.uri(path);
        let document = json!({"uri": uri, "languageId": "any", "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        self.buffers.insert(uri, text.into());
    }

    pub fn close(&mut self, path: &str) {
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(path)}}));
    }

    /// Replaces the whole text.
    pub fn set(&mut self, path: &str, text: &str) {
        self.change(&self.uri(path), json!({"text": text}));
        self.buffers.insert(self.uri(path), text.into());
    }

    /// Replaces the first `old`, as an incremental edit.
    pub fn replace(&mut self, path: &str, old: &str, new: &str) {
        let (text, uri) = (self.text(path), self.uri(path));
        let start = text.find(old).expect(old);
        let range =
            json!({"start": position(text, start), "end": position(text, start + old.len())});
        self.apply(&json!({"changes": {uri: [{"range": range, "newText": new}]}}));
    }

    /// Applies a workspace edit to the buffers, and tells the server.
    pub fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap_or_else(|| panic!("{edit}")) {
            let mut edits = edits.as_array().unwrap().clone();
            edits.sort_by_key(|edit| offset(&self.buffers[uri], &edit["range"]["start"]));
            for edit in edits.iter().rev() {
                let text = self.buffers.get_mut(uri).unwrap();
                let [start, end] = ["start", "end"].map(|end| offset(text, &edit["range"][end]));
                text.replace_range(start..end, edit["newText"].as_str().unwrap());
                self.change(uri, json!({"range": edit["range"], "text": edit["newText"]}));
            }
        }
    }

    pub fn change(&mut self, uri: &str, change: Value) {
        self.counter += 1;
        let document = json!({"uri": uri, "version": self.counter});
        let params = json!({"textDocument": document, "contentChanges": [change]});
        self.notify("textDocument/didChange", params);
    }

    /// The diagnostics that stand for each file, once the server has caught up with this one.
    pub fn board(&mut self, path: &str) -> BTreeMap<String, Vec<Value>> {
        self.ask("definition", path, json!({"position": {"line": 0, "character": 0}}));
        let published = self.heard.iter().map(|message| &message["params"]);
        let list = |params: &Value| {
            Some((params["uri"].as_str()?.to_owned(), params["diagnostics"].as_array()?.clone()))
        };
        published.filter_map(list).collect()
    }

    pub fn diagnostics(&mut self, path: &str) -> Vec<Value> {
        self.board(path).remove(&self.uri(path)).unwrap_or_default()
    }

    pub fn rules(&mut self, path: &str) -> Vec<String> {
        strings(&self.diagnostics(path).into(), "code")
    }

    /// Waits, without asking, until the server publishes these rules for the file.
    pub fn expect(&mut self, path: &str, rules: &[&str]) {
        let uri = self.uri(path);
        self.until(|message| {
            message["params"]["uri"] == uri
                && strings(&message["params"]["diagnostics"], "code") == rules
        });
    }

    /// The text in a range of an open document.
    pub fn slice(&self, path: &str, range: &Value) -> &str {
        let text = self.text(path);
        &text[offset(text, &range["start"])..offset(text, &range["end"])]
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client {
    /// The end of its input ends the server.
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let _ = std::io::copy(&mut self.output, &mut std::io::sink());
        let _ = self.server.wait();
    }
}

/// One field of each item.
#[track_caller]
pub fn strings(items: &Value, key: &str) -> Vec<String> {
    let items = items.as_array().unwrap_or_else(|| panic!("not a list: {items}"));
    items.iter().map(|item| item[key].as_str().unwrap().to_owned()).collect()
}

pub fn position(text: &str, offset: usize) -> Value {
    let (line, before) = text[..offset].split('\n').enumerate().last().unwrap();
    json!({"line": line, "character": before.encode_utf16().count()})
}

pub fn offset(text: &str, position: &Value) -> usize {
    let [line, character] =
        ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let units: Vec<u16> = text[start..].encode_utf16().take(character).collect();
    start + String::from_utf16(&units).unwrap().len()
}
