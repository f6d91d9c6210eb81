//! Messages on stdin and stdout. The framing is read here because `lsp_server`'s own reader
//! gives up at the first malformed message.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::time::Duration;

use lsp_server::{ErrorCode, Message};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::Serialize;
use serde_json::{Value, json};

const LENGTH_HEADER: &str = "content-length:";

pub struct Transport {
    input: BufReader<File>,
    output: File,
}

impl Transport {
    /// It takes the descriptors themselves, since input held in std's buffer could not be polled.
    pub fn stdio() -> io::Result<Self> {
        let input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        let output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        Ok(Self { input: BufReader::new(input), output })
    }

    /// Whether input, or its end, comes within this time.
    pub fn has_input_within(&self, patience: Duration) -> bool {
        let mut watched = [PollFd::new(self.input.get_ref(), PollFlags::IN)];
        !self.input.buffer().is_empty()
            || poll(&mut watched, Timespec::try_from(patience).ok().as_ref()) != Ok(0)
    }

    /// The next sound message, or `None` at the end of input. Others are answered with an error.
    pub fn receive(&mut self) -> io::Result<Option<Message>> {
        while let Some(body) = self.body()? {
            let (code, id, cause) = match serde_json::from_slice::<Value>(&body) {
                Err(error) => (ErrorCode::ParseError, None, format!("invalid JSON: {error}")),
                Ok(value) => {
                    let id = value.get("id").cloned();
                    match serde_json::from_value(value) {
                        Ok(Message::Notification(_)) if id.is_some() => {}
                        Ok(message) => return Ok(Some(message)),
                        Err(_) => {}
                    }
                    let cause = "this is not a request, a response or a notification";
                    (ErrorCode::InvalidRequest, id, cause.to_owned())
                }
            };
            self.send(json!({"id": id, "error": {"code": code as i32, "message": cause}}))?;
        }
        Ok(None)
    }

    fn body(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut length = None;
        loop {
            let mut bytes = Vec::new();
            if self.input.read_until(b'\n', &mut bytes)? == 0 {
                return Ok(None);
            }
            let line = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
            // After a wrong length, the header follows the rest of the last body on one line.
            if let Some((_, stated)) = line.rsplit_once(LENGTH_HEADER) {
                length = stated.trim().parse::<u64>().ok();
            } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
                bytes.clear();
                let read = self.input.by_ref().take(length).read_to_end(&mut bytes)?;
                return Ok((read as u64 == length).then_some(bytes));
            }
        }
    }

    pub fn notify(&mut self, method: &str, params: impl Serialize) -> io::Result<()> {
        #[derive(Serialize)]
        struct Notification<'a, T> {
            method: &'a str,
            params: T,
        }
        self.send(Notification { method, params })
    }

    pub fn send(&mut self, message: impl Serialize) -> io::Result<()> {
        #[derive(Serialize)]
        struct Envelope<T> {
            jsonrpc: &'static str,
            #[serde(flatten)]
            message: T,
        }
        let body = serde_json::to_string(&Envelope { jsonrpc: "2.0", message })?;
        self.output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
    }
}
