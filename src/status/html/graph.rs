//! The plan as a graph, coloured by state. It is drawn twice, for wide and for narrow screens.

use std::fmt::{self, Display, Formatter};

use super::layout::{self, Area, Grid, Layout, Node};
use super::markup::{Safe, clipped, legend, section, symbol};
use super::{Page, overview};
use crate::status::story::Story;

const WIDE: Grid = Grid { columns: 5, rows: 10, width: 170, height: 48, gutter: 36 };
const WIDE_CROWDED: Grid = Grid { columns: 10, rows: 24, width: 77, height: 22, gutter: 26 };
const NARROW: Grid = Grid { columns: 2, rows: 10, width: 138, height: 48, gutter: 26 };
const NARROW_CROWDED: Grid = Grid { columns: 3, rows: 8, width: 86, height: 22, gutter: 22 };

pub fn write(f: &mut Formatter, page: &Page) -> fmt::Result {
    if page.stories.is_empty() {
        return Ok(());
    }
    let states = overview::tally(page).map(|(state, count)| (state, format!("{count} {state}")));
    section(f, "plan", "Plan", legend(states))?;
    let nodes = page.stories.iter().map(|story| Node {
        deps: story.unit.map_or(&[], |unit| &unit.deps),
        stage: story.unit.and_then(|unit| unit.stage),
    });
    let nodes: Vec<Node> = nodes.collect();
    let layers = layout::layers(&nodes);
    let deps: Vec<_> = (0..nodes.len()).map(|index| layout::direct_deps(&nodes, index)).collect();
    let grids = if page.is_crowded() { [WIDE_CROWDED, NARROW_CROWDED] } else { [WIDE, NARROW] };
    writeln!(f, "<div class=\"card graph{}\">", if page.is_crowded() { " crowded" } else { "" })?;
    for (screen, grid) in ["wide", "narrow"].into_iter().zip(grids) {
        drawing(f, page, &deps, screen, &Layout::new(&layers, grid))?;
    }
    writeln!(f, "</div>\n</section>")
}

fn drawing(
    f: &mut Formatter,
    page: &Page,
    deps: &[Vec<usize>],
    screen: &str,
    layout: &Layout,
) -> fmt::Result {
    let Layout { width, height, .. } = layout;
    writeln!(
        f,
        "<svg class=\"{screen}\" width=\"{width}\" viewBox=\"0 0 {width} {height}\" role=\"group\" \
         aria-label=\"Tasks in order, from left to right\">"
    )?;
    layout.lanes.iter().try_for_each(|lane| writeln!(f, "<rect class=\"lane\" {lane}/>"))?;
    // A task is grouped with the edges that lead to it, which light up under the pointer.
    for (index, (story, place)) in page.stories.iter().zip(&layout.places).enumerate() {
        write!(f, "<g class=\"{}\">", story.state())?;
        if let Some(deps) = deps.get(index).filter(|deps| !deps.is_empty()) {
            let edges: String = deps.iter().map(|&dep| layout.edge(dep, index)).collect();
            write!(f, "<path d=\"{edges}\"/>")?;
        }
        node(f, index, story, place.area)?;
        writeln!(f, "</g>")?;
    }
    writeln!(f, "</svg>")
}

fn node(f: &mut Formatter, index: usize, story: &Story, area: Area) -> fmt::Result {
    let (state, title) = (story.state_name(), story.title().replace('`', ""));
    write!(
        f,
        "<a href=\"#task-{index}\"><title>{} ({state})\n{}</title>",
        Safe(story.id),
        Safe(&title)
    )?;
    // HTML cuts a label to its room with an ellipsis, which SVG text cannot.
    write!(f, "<foreignObject {area}><div class=\"node\">")?;
    write!(f, "<b><i>{}</i>{}</b>", symbol(story.state()), clipped(story.id, 60))?;
    if area.height >= WIDE.height {
        write!(f, "<span>{}</span>", clipped(&title, 60))?;
    }
    write!(f, "</div></foreignObject></a>")
}

impl Display for Area {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { x, y, width, height } = self;
        write!(f, "x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\"")
    }
}
