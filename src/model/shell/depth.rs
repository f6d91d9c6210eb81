//! Measures nesting before the parser sees it: the parser backtracks exponentially and recurses.

use brush_parser::Token;

pub const MAX_DEPTH: usize = 10;

/// How deeply `$(…)` and `${…}` nest, which is what the tokenizer recurses on.
pub fn of_substitutions(text: &str) -> usize {
    let mut open: Vec<u8> = Vec::new();
    let (mut depth, mut deepest) = (0usize, 0);
    let mut bytes = text.bytes().peekable();
    while let Some(byte) = bytes.next() {
        match (byte, open.last()) {
            (b'\'', Some(b'\'')) | (b'"', Some(b'"')) | (b')', Some(b'(')) => _ = open.pop(),
            (_, Some(b'\'')) => {}
            (b'\\', _) => _ = bytes.next(),
            (b'$', _) => {
                if let Some(bracket) = bytes.next_if(|next| matches!(next, b'(' | b'{')) {
                    open.push(if bracket == b'(' { b')' } else { b'}' });
                    depth += 1;
                    deepest = deepest.max(depth);
                }
            }
            (_, Some(b'"')) => {}
            (b')' | b'}', Some(&closer)) if closer == byte => {
                open.pop();
                depth -= 1;
            }
            (b'\'' | b'"' | b'(', _) => open.push(byte),
            _ => {}
        }
    }
    deepest
}

/// How deeply groups, conditions and loops nest.
pub fn of_compounds(tokens: &[Token]) -> usize {
    const OPENERS: [&str; 8] = ["{", "if", "case", "for", "while", "until", "select", "[["];
    const LEAD_INS: [&str; 7] = ["then", "do", "else", "elif", "!", "time", "coproc"];
    let mut open: Vec<&str> = Vec::new();
    let (mut deepest, mut starts_command) = (0, true);
    for token in tokens {
        let text = token.to_str();
        let is_operator = matches!(token, Token::Operator(..));
        let in_test = open.last() == Some(&"[[");
        match text {
            "(" if is_operator => open.push(text),
            // In `case`, a pattern's `)` closes nothing.
            ")" if is_operator => _ = open.pop_if(|top| *top == "("),
            "]]" if in_test => _ = open.pop(),
            "}" | "fi" | "esac" | "done" if starts_command => _ = open.pop_if(|top| *top != "("),
            _ if (starts_command || text == "{") && OPENERS.contains(&text) => open.push(text),
            _ => {}
        }
        deepest = deepest.max(open.len());
        starts_command = is_operator || OPENERS.contains(&text) || LEAD_INS.contains(&text);
    }
    deepest
}
