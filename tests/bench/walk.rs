//! `lint` in a repository of unrelated files, and in one of many plans.

use crate::Bench;
use crate::measure::{median, ratio, row};
use crate::support::{BINARY, Scratch, project};

pub fn run(bench: &Bench) {
    let plan = std::fs::read(project("fixtures/plans/waves.md")).unwrap();
    let scratch = Scratch::repo();
    scratch.write(".gitignore", "/target\n*.log\n");
    scratch.write("plans/p.md", &plan);
    let size = bench.size(100_000);
    for n in 0..size {
        // One file in fifty is Markdown and one JSON; those must be opened to be told from plans.
        let (extension, content) = match n % 50 {
            0 => ("md", "# Notes\n\nNothing to do here.\n"),
            1 => ("json", "{}\n"),
            _ => ("rs", "fn main() {}\n"),
        };
        scratch.write(format!("src/{}/{}/{n}.{extension}", n / 2000, n / 20 % 100), content);
    }
    let walk = median(scratch.command("find").args([".", "-type", "f"]), &[0], 5);
    let lint = median(scratch.command(BINARY).arg("lint"), &[0], 5);
    row("find . -type f", walk);
    row(
        &format!("lint among {size} other files"),
        format!("{lint}  {:.1}x the bare walk", ratio(lint.wall, walk.wall)),
    );

    let size = bench.size(5000);
    let [small, large] = [size / 10, size].map(|count| {
        (0..count).for_each(|n| _ = scratch.write(format!("many/{count}/plans/{n}.md"), &plan));
        median(scratch.command(BINARY).arg("lint").arg(format!("many/{count}")), &[0], 5)
    });
    row(&format!("{size} plans"), large.beside_a_tenth(small));
}
