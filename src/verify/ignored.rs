//! The ignored files that a scratch copy of the working tree needs, such as installed packages.

use std::fs::File;
use std::path::Path;

use crate::checks::CheckError;
use crate::sys::git::{FileState, Git};

const MOST_BYTES: u64 = 1 << 30;

#[derive(Default)]
pub struct Ignored {
    /// As globs that match only themselves.
    pub to_copy: Vec<String>,
    pub left_out: Vec<String>,
}

/// Everything ignored in a checkout, but for caches and what is too large or cannot be read.
pub fn in_checkout(git: &Git) -> Result<Ignored, CheckError> {
    let mut found = Ignored::default();
    for (path, state) in git.file_states()? {
        let place = git.dir().join(&path);
        if state != FileState::Ignored || path.starts_with(".harness") || is_cache(&place) {
            continue;
        }
        let name = path.to_string_lossy();
        if can_copy(&place) {
            let special = |c| matches!(c, '*' | '?' | '[' | '\\');
            let escaped =
                name.chars().flat_map(|c| special(c).then_some('\\').into_iter().chain([c]));
            let everything = if name.ends_with('/') { "**" } else { "" };
            found.to_copy.push(escaped.chain(everything.chars()).collect());
        } else {
            found.left_out.push(name.into_owned());
        }
    }
    Ok(found)
}

fn is_cache(folder: &Path) -> bool {
    // uv tags its virtual environments as caches too.
    let tagged = folder.join("CACHEDIR.TAG").exists() && !folder.join("pyvenv.cfg").exists();
    tagged || folder.ends_with("__pycache__")
}

fn can_copy(place: &Path) -> bool {
    let mut entries = walkdir::WalkDir::new(place).follow_root_links(false).into_iter();
    let room = entries.try_fold(MOST_BYTES, |room, entry| match entry.ok()? {
        file if file.file_type().is_file() => {
            room.checked_sub(File::open(file.path()).ok()?.metadata().ok()?.len())
        }
        _ => Some(room),
    });
    room.is_some()
}
