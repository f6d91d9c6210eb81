//! Where a project's root and the user's own folder are.

use std::env;
use std::path::{Path, PathBuf};

use crate::source::absolute;

pub const CONFIG_FILE: &str = ".harness.json";
/// From the root. It has a folder for each plan's journal.
pub const RUNS: &str = ".harness/runs";

pub fn run_branch(slug: &str) -> String {
    format!("harness/{slug}")
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Project {
    /// Absolute: the top of the git checkout, else the folder of the nearest `.harness.json`,
    /// else the folder where the search began.
    pub root: PathBuf,
    pub is_repository: bool,
    /// `$HARNESS_HOME`, absolute.
    pub home: PathBuf,
}

impl Project {
    /// The project that holds this folder. It is found without running git.
    pub fn around(folder: &Path) -> Self {
        let folder = absolute(folder);
        let holding = |name: &str| folder.ancestors().find(|above| above.join(name).exists());
        let checkout = holding(".git");
        let root = checkout.or_else(|| holding(CONFIG_FILE)).unwrap_or(&folder);
        Self { root: root.to_owned(), is_repository: checkout.is_some(), home: home() }
    }

    /// The project of a file or folder. One that is in none belongs with the working directory.
    pub fn holding(path: &Path) -> Self {
        let own = Self::around(path);
        if own.is_repository || own.root.join(CONFIG_FILE).exists() {
            return own;
        }
        let here = absolute(Path::new("."));
        let folder = if path.is_dir() { own.root.clone() } else { own.root.with_file_name("") };
        Self { root: if folder.starts_with(&here) { here } else { folder }, ..own }
    }

    pub fn current() -> Self {
        Self::around(Path::new("."))
    }

    /// A path as claims are written: from the root, with `/`. `None` if it lies outside.
    pub fn relative(&self, path: &Path) -> Option<String> {
        Some(absolute(path).strip_prefix(&self.root).ok()?.to_string_lossy().into_owned())
    }

    /// A path below the root, as short as it can be written from the working directory.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        let (target, here) = (absolute(&self.root.join(relative)), absolute(Path::new(".")));
        let near = here.starts_with(&self.root) || self.root.starts_with(&here);
        let shared = here.ancestors().enumerate().find(|(_, above)| target.starts_with(above));
        match shared.and_then(|(steps, above)| Some((steps, target.strip_prefix(above).ok()?))) {
            Some((0, rest)) if rest.as_os_str().is_empty() => ".".into(),
            Some((steps, rest)) if near => PathBuf::from("../".repeat(steps)).join(rest),
            _ => target,
        }
    }
}

fn home() -> PathBuf {
    match env::var_os("HARNESS_HOME").filter(|value| !value.is_empty()) {
        Some(chosen) => absolute(chosen.as_ref()),
        None => absolute(&env::home_dir().unwrap_or_default().join(".harness")),
    }
}
