//! What the server offers, and which function answers each request.

use gen_lsp_types::{
    CodeActionParams, DocumentSymbolParams, InlayHintParams, Position, ReferenceParams,
    RenameParams, TextDocumentPositionParams,
};
use lsp_server::{ErrorCode, ResponseError};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::places::Places;
use super::workspace::View;
use super::{actions, completion, hover, mentions, outline, rename};

type Answer = Result<Value, ResponseError>;

pub fn capabilities() -> Value {
    const INCREMENTAL: u8 = 2;
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": {"openClose": true, "change": INCREMENTAL, "save": true},
        "codeActionProvider": {"codeActionKinds": [actions::QUICK_FIX, actions::FIX_ALL]},
        "completionProvider": {"triggerCharacters": ["\"", " ", "*"]},
        "definitionProvider": true,
        "documentSymbolProvider": {"label": "harness"},
        "hoverProvider": true,
        "inlayHintProvider": true,
        "referencesProvider": true,
        "renameProvider": {"prepareProvider": true},
    })
}

/// With no `view`, the document is unknown or not ours, and the answer is null.
pub fn answer(method: &str, params: Value, view: Option<View>) -> Answer {
    let request = Request { params, view };
    match method.strip_prefix("textDocument/").unwrap_or_default() {
        "hover" => request.at_cursor(hover::at),
        "completion" => request.at_cursor(completion::at),
        "definition" => request.at_cursor(mentions::definitions),
        "prepareRename" => request.at_cursor(rename::prepare),
        "references" => request.with(|view, params: ReferenceParams| {
            let offset = offset(view, params.text_document_position_params.position);
            Ok(mentions::references(view, offset, params.context.include_declaration))
        }),
        "rename" => request.with(|view, params: RenameParams| {
            let offset = offset(view, params.text_document_position_params.position);
            rename::edit(view, offset, params.new_name.trim())
        }),
        "codeAction" => {
            request.with(|view, params: CodeActionParams| Ok(actions::offer(view, &params)))
        }
        "documentSymbol" => {
            request.with(|view, _: DocumentSymbolParams| Ok(outline::symbols(view)))
        }
        "inlayHint" => {
            request.with(|view, params: InlayHintParams| Ok(outline::waves(view, params.range)))
        }
        _ => Err(refusal(ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
    }
}

struct Request<'a> {
    params: Value,
    view: Option<View<'a>>,
}

impl Request<'_> {
    fn with<P: DeserializeOwned, R: Serialize>(
        self,
        handle: impl FnOnce(View, P) -> Result<R, String>,
    ) -> Answer {
        let params = serde_json::from_value(self.params)
            .map_err(|error| refusal(ErrorCode::InvalidParams, error.to_string()))?;
        let result = self.view.map(|view| handle(view, params)).transpose();
        result.map(|result| json!(result)).map_err(|why| refusal(ErrorCode::RequestFailed, why))
    }

    fn at_cursor<R: Serialize>(self, handle: fn(View, usize) -> R) -> Answer {
        self.with(|view, params: TextDocumentPositionParams| {
            Ok(handle(view, offset(view, params.position)))
        })
    }
}

fn offset(view: View, position: Position) -> usize {
    Places::new(view.workspace).offset(view.file, position)
}

pub fn refusal(code: ErrorCode, message: impl Into<String>) -> ResponseError {
    ResponseError { code: code as i32, message: message.into(), data: None }
}
