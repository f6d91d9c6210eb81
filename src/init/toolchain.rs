//! What one manifest says about preparing and testing a project.

use super::files::{Files, Folder};
use super::{node, python};
use crate::source::text::shell_word;

pub struct Toolchain {
    /// The files that the choice rests on. A run needs them committed.
    pub evidence: Vec<String>,
    pub setup: Vec<String>,
    /// It prints a result for each test and goes on after a failure.
    pub test: String,
    pub has_tests: bool,
    /// What the commands start, which must be installed.
    pub program: &'static str,
}

/// Those of the root; or, where it has none, those of the nearest folders that have one.
pub fn toolchains(files: &Files) -> Vec<Toolchain> {
    let depths = (0..=2).map(|depth| match depth {
        0 => of_folder(files.top()),
        _ => files.folders(depth).into_iter().flat_map(of_folder).collect(),
    });
    depths.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
}

fn of_folder(folder: Folder<'_>) -> Vec<Toolchain> {
    let readers = [cargo, node::toolchain, python::toolchain, go];
    let mut found: Vec<Toolchain> = readers.iter().filter_map(|read| read(folder)).collect();
    // A Makefile usually calls one of the others, and would run their tests a second time.
    if !found.iter().any(|toolchain| toolchain.has_tests) {
        found.extend(make(folder));
    }
    found.into_iter().map(|toolchain| toolchain.inside(folder.prefix)).collect()
}

impl Toolchain {
    fn inside(self, prefix: &str) -> Self {
        let Some(folder) = prefix.strip_suffix('/') else { return self };
        let folder = format!("{}{folder}", if folder.starts_with('-') { "./" } else { "" });
        let folder = shell_word(&folder);
        let there = |command: &String| format!("(cd {folder} && {command})");
        Self {
            evidence: self.evidence.iter().map(|file| format!("{prefix}{file}")).collect(),
            setup: self.setup.iter().map(there).collect(),
            test: there(&self.test),
            ..self
        }
    }
}

pub fn present(folder: Folder<'_>, names: &[&str]) -> Vec<String> {
    names.iter().filter(|name| folder.has(name)).map(|&name| name.into()).collect()
}

fn cargo(folder: Folder<'_>) -> Option<Toolchain> {
    const SIGNS: [&str; 6] = ["#[test]", "::test]", "::test(", "#[rstest", "/// ```", "//! ```"];
    let manifest = folder.read(folder.first(&["Cargo.toml"])?);
    let is_workspace = manifest.lines().any(|line| line.trim_start().starts_with("[workspace"));
    let sources = folder.paths().filter(|path| path.ends_with(".rs"));
    Some(Toolchain {
        evidence: present(folder, &["Cargo.toml", "Cargo.lock"]),
        // An agent's sandbox may have no network.
        setup: vec!["cargo fetch".into()],
        test: format!(
            "cargo test{} --no-fail-fast",
            if is_workspace { " --workspace" } else { "" }
        ),
        has_tests: sources
            .map(|path| folder.read(path))
            .any(|source| SIGNS.iter().any(|sign| source.contains(sign))),
        program: "cargo",
    })
}

fn go(folder: Folder<'_>) -> Option<Toolchain> {
    folder.has("go.mod").then(|| Toolchain {
        evidence: present(folder, &["go.mod", "go.sum"]),
        setup: vec!["go mod download".into()],
        test: "go test -v ./...".into(),
        has_tests: folder.paths().any(|path| path.ends_with("_test.go")),
        program: "go",
    })
}

fn make(folder: Folder<'_>) -> Option<Toolchain> {
    let name = folder.first(&["GNUmakefile", "makefile", "Makefile"])?;
    let makefile = folder.read(name);
    let rules = makefile.lines().filter(|line| !line.starts_with(['\t', '#']));
    let heads = rules.filter_map(|line| line.split_once(':'));
    let heads = heads.filter(|(names, rest)| !names.contains('=') && !rest.starts_with('='));
    let targets: Vec<&str> = heads.flat_map(|(names, _)| names.split_whitespace()).collect();
    let target = ["test", "tests", "check"].into_iter().find(|name| targets.contains(name))?;
    Some(Toolchain {
        evidence: vec![name.into()],
        setup: Vec::new(),
        test: format!("make {target}"),
        has_tests: true,
        program: "make",
    })
}
