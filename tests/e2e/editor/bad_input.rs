//! Whatever it is sent, the server answers or reports, and keeps running.

use serde_json::{Value, json};

use super::client::{Client, position};
use super::{FAULTY, NATIVE, PLAN, shipped};
use crate::support::Scratch;

const METHODS: [&str; 9] = [
    "codeAction",
    "completion",
    "definition",
    "documentSymbol",
    "hover",
    "inlayHint",
    "prepareRename",
    "references",
    "rename",
];

/// Parameters that suit every method.
fn at(position: &Value) -> Value {
    json!({
        "position": position, "range": {"start": position, "end": position}, "newName": "7",
        "context": {"diagnostics": [], "includeDeclaration": true, "triggerKind": 1},
    })
}

#[test]
fn every_request_is_answered_at_every_keystroke() {
    const REFUSED: i32 = -32803;
    let mut client = Client::start(&Scratch::new());
    let front = format!("---\nharness:\n  lint:\n    rules: {{é: off}}\n---\n{PLAN}");
    let native = FAULTY.replace("Do b.", r#"Do \"🙂\"."#);
    let preset = shipped("fixtures/demo/project/.harness/presets/demo.json");
    for (path, whole) in
        [("plans/p.md", front), (NATIVE, native), (".harness/presets/p.json", preset)]
    {
        client.open(path, "");
        for (end, _) in whole.char_indices() {
            client.set(path, &whole[..end]);
            for method in METHODS {
                let answer = client.ask(method, path, at(&position(&whole, end)));
                assert!(
                    answer["code"].is_null() || answer["code"] == REFUSED,
                    "{method}: {answer}"
                );
            }
        }
        client.close(path);
    }
}

#[test]
fn an_unknown_document_and_a_position_past_the_end_have_answers() {
    let mut client = Client::start(&Scratch::new());
    client.open(NATIVE, FAULTY);
    let far = json!({"line": u32::MAX, "character": u32::MAX});
    client.change(&client.uri("plans/other.md"), json!({"text": PLAN}));
    client.close("plans/other.md");
    for method in METHODS {
        assert_eq!(client.ask(method, "plans/other.md", at(&far)), Value::Null);
        assert!(client.ask(method, NATIVE, at(&far))["code"].is_null());
    }
    client.change(&client.uri(NATIVE), json!({"range": {"start": far, "end": far}, "text": "{"}));
    assert_eq!(client.rules(NATIVE), ["unknown-dependency", "syntax"]);
}

#[test]
fn a_malformed_message_gets_an_error_and_the_next_is_read() {
    let mut client = Client::start(&Scratch::new());
    client.open(NATIVE, FAULTY);
    for (body, code) in [
        ("{not json", -32700),
        ("", -32700),
        ("[1]", -32600),
        (r#"{"id":1.5,"method":"shutdown"}"#, -32600),
        (r#"{"id":"x","method":"textDocument/teleport"}"#, -32601),
        (r#"{"id":"x","method":"textDocument/hover","params":[]}"#, -32602),
    ] {
        client.send(body);
        assert_eq!(
            client.until(|message| message["error"].is_object())["error"]["code"],
            code,
            "{body}"
        );
    }
    client.notify("textDocument/didChange", json!({"textDocument": 7}));
    client.until(|message| message["method"] == "window/logMessage");
    for bytes in [
        &b"hello\r\n\r\n"[..],
        b"Content-Length: many\r\n\r\n{}",
        b"Content-Length: 2\r\n\r\n\xff\xfe too long",
    ] {
        client.send_bytes(bytes);
        assert_eq!(client.rules(NATIVE), ["unknown-dependency"]);
    }
}

#[test]
fn a_buffer_past_the_limit_is_refused_until_it_shrinks() {
    let mut client = Client::start(&Scratch::new());
    client.open(NATIVE, &" ".repeat((16 << 20) + 1));
    assert_eq!(client.rules(NATIVE), ["limit"]);
    client.set(NATIVE, FAULTY);
    assert_eq!(client.rules(NATIVE), ["unknown-dependency"]);
}

#[test]
fn it_keeps_to_the_protocols_beginning_and_end() {
    let scratch = Scratch::new();
    let mut client = Client::uninitialized(&scratch);
    assert_eq!(client.request("shutdown", Value::Null)["error"]["code"], -32002);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_code(), Some(1));

    let mut client = Client::start(&scratch);
    assert_eq!(client.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(client.request("shutdown", Value::Null)["error"]["code"], -32600);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_code(), Some(0));

    let mut client = Client::start(&scratch);
    client.send_bytes(b"Content-Length: 99999999999999\r\n\r\n{");
    assert_eq!(client.exit_code(), Some(1));
}
