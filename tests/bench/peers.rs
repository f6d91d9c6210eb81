//! `lint` beside other linters, on real files. It installs them into a scratch folder.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Bench;
use crate::measure::{ratio, row, side_by_side};
use crate::support::{BINARY, Output, Scratch};

const AGNIX: &str = "agnix==0.59.3";
const GSD: &str = "@opengsd/gsd-core@1.14.0";

pub fn run(bench: &Bench) {
    let Some(files) = &bench.files else {
        return row(
            "skipped",
            "pass --files FOLDER, with a `skills` folder and GSD plans below it",
        );
    };
    let (scratch, files) = (Scratch::new(), files.canonicalize().unwrap());
    skills(&scratch, &files.join("skills"));
    gsd_plan(&scratch, &files);
}

fn named(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.to_string_lossy().ends_with(ending)).collect()
}

fn skills(scratch: &Scratch, folder: &Path) {
    let tools = scratch.top.join("agnix");
    Output::of(
        Command::new("python3").args(["-m", "pip", "install", AGNIX, "--target"]).arg(&tools),
    )
    .exits(0);
    let (theirs, ours) = side_by_side(
        scratch.command(tools.join("bin/agnix")).current_dir(folder).arg("."),
        scratch.command(BINARY).current_dir(folder).arg("lint"),
        |cost| cost.cpu,
    );
    let name = format!("{} skills", named(folder, "/SKILL.md").len());
    row(&format!("{name}, {AGNIX}"), theirs);
    row(
        &format!("{name}, harness"),
        format!("{ours}  {:.1}x less CPU", ratio(theirs.cpu, ours.cpu)),
    );
}

/// The plan of median size, alone in its phase, since `gsd-tools` reads one file.
fn gsd_plan(scratch: &Scratch, folder: &Path) {
    let tools = scratch.top.join("gsd");
    Output::of(
        Command::new("npm").args(["install", "--ignore-scripts", GSD, "--prefix"]).arg(&tools),
    )
    .exits(0);
    scratch.lend("node");
    let mut plans = named(folder, "-PLAN.md");
    plans.sort_by_key(|path| (path.metadata().unwrap().len(), path.clone()));
    let text = std::fs::read(&plans[plans.len() / 2]).unwrap();
    let plan = scratch.write(".planning/phases/01-one/01-01-PLAN.md", &text);
    let mut command = scratch.command(tools.join("node_modules/.bin/gsd-tools"));
    command.args(["verify", "plan-structure"]).arg(&plan);
    Output::of(&mut command).exits(0);
    let (theirs, ours) =
        side_by_side(&mut command, scratch.command(BINARY).arg("lint").arg(&plan), |cost| {
            cost.wall
        });
    let name = format!("a GSD plan of {} KB", text.len() / 1000);
    row(&format!("{name}, gsd-tools"), theirs);
    row(
        &format!("{name}, harness"),
        format!("{ours}  {:.0}x faster", ratio(theirs.wall, ours.wall)),
    );
}
