//! Telling whether two failures are the same one.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

/// How lines start that a tool prints only while its cache is cold.
const PROGRESS: [&str; 7] =
    ["Blocking", "Checking", "Compiling", "Downloaded", "Downloading", "Fresh", "Updating"];

/// A short hash of `text` that is blind to what differs between two runs of one failure: times,
/// ids, scratch paths, and the order in which parallel work finished.
pub fn fingerprint(text: &str) -> String {
    let lines: BTreeSet<String> = text.lines().filter_map(steady_words).collect();
    let mut hash = Sha256::new();
    for line in lines {
        hash.update(line);
        hash.update("\n");
    }
    hex::encode(hash.finalize()).chars().take(16).collect()
}

fn steady_words(line: &str) -> Option<String> {
    let mut words = line.split_whitespace().peekable();
    if PROGRESS.contains(words.peek()?) {
        return None;
    }
    let varies = |word: &str| word.contains(|c: char| c.is_ascii_digit()) || word.contains("/tmp");
    let steady: Vec<&str> = words.filter(|word| !varies(word)).collect();
    (!steady.is_empty()).then(|| steady.join(" "))
}

#[cfg(test)]
mod tests {
    use super::fingerprint;

    #[test]
    fn noise_is_ignored_and_substance_is_not() {
        let first = "  Compiling a\nno file /tmp/.tmpAbc/x\nthread (812) failed in 0.31s\n";
        let again = "thread (90211) failed in 12.07s\r\n\nno file /tmp/.tmpXyz/x\n";
        assert_eq!(fingerprint(first), fingerprint(again));
        assert_ne!(fingerprint(first), fingerprint(&first.replace("no file", "no folder")));
    }
}
