//! Finds the one series of nodes in which a document lists its work.
//!
//! A plan holds many lists: of goals, risks, criteria and files. The ways of listing work are
//! tried from the clearest to the vaguest, and the first that the document has is taken.

use std::collections::{HashMap, HashSet};

use super::tree::{Node, Shape, Tree};
use crate::model::read::expectation::{has_any, words};
use crate::model::read::label::split_state;
use crate::model::read::topic::Topic;

/// How clearly a series is a list of work. The less a document's place says, the more is needed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    Vague,
    Plain,
    /// Its items have boxes, and labels or a heading such as "Tasks".
    Certain,
}

pub struct Series {
    pub nodes: Vec<usize>,
    pub clarity: Confidence,
}

type SeriesFinder = fn(&Tree) -> Vec<usize>;

const FINDERS: [(SeriesFinder, Confidence); 14] = [
    (|tree| labelled_headings(tree, may_hold_work), Confidence::Plain),
    (|tree| labelled(tree, |node| node.shape == Shape::Paragraph), Confidence::Plain),
    (labelled_boxes, Confidence::Plain),
    (
        |tree| labelled(tree, |node| node.shape == Shape::Quoted && node.topic == Topic::Work),
        Confidence::Plain,
    ),
    (numbered_checklists, Confidence::Plain),
    (|tree| boxes(tree, Topic::Work), Confidence::Plain),
    (|tree| numbered_headings(tree, Topic::Work), Confidence::Plain),
    (|tree| boxes(tree, Topic::Tracking), Confidence::Plain),
    (|tree| boxes(tree, Topic::Unknown), Confidence::Plain),
    (|tree| labelled(tree, |node| matches!(node.shape, Shape::Item(_))), Confidence::Plain),
    (numbered_items, Confidence::Plain),
    (|tree| labelled_headings(tree, |topic| topic != Topic::Aside), Confidence::Plain),
    (subsections_of_work, Confidence::Vague),
    (numbered_anywhere, Confidence::Vague),
];

impl Series {
    /// The document as one task, under its title.
    pub fn whole() -> Self {
        Self { nodes: vec![0], clarity: Confidence::Vague }
    }

    pub fn of(tree: &Tree) -> Option<Self> {
        let length = |nodes: &[usize]| {
            nodes.iter().map(|&index| tree.nodes[index].lines.len()).sum::<usize>()
        };
        let listed = length(&boxes(tree, Topic::Work));
        FINDERS.iter().find_map(|&(way, clarity)| {
            let nodes = way(tree);
            // Phases that are shorter than a list of tasks elsewhere only sum it up.
            if length(&nodes) < listed && !nodes.iter().any(|&index| tree.has_boxes(index)) {
                return None;
            }
            let is_certain = nodes.iter().any(|&index| {
                let node = &tree.nodes[index];
                tree.has_boxes(index) && (node.keyword().is_some() || node.topic == Topic::Work)
            });
            let clarity = if is_certain { Confidence::Certain } else { clarity };
            (!nodes.is_empty()).then_some(Self { nodes, clarity })
        })
    }
}

fn may_hold_work(topic: Topic) -> bool {
    matches!(topic, Topic::Work | Topic::Background | Topic::Unknown)
}

fn all(tree: &Tree, is_wanted: impl Fn(usize, &Node) -> bool) -> Vec<usize> {
    tree.outermost(0..tree.nodes.len(), is_wanted)
}

fn several(nodes: Vec<usize>) -> Vec<usize> {
    if nodes.len() > 1 { nodes } else { Vec::new() }
}

/// Headings such as "Phase 2". Tasks are the work even where phases hold them.
fn labelled_headings(tree: &Tree, is_allowed: fn(Topic) -> bool) -> Vec<usize> {
    let is_labelled =
        |node: &Node| node.is_heading() && node.keyword().is_some() && is_allowed(node.topic);
    let outermost = all(tree, |_, node| is_labelled(node));
    let mut lengths: HashMap<Option<&str>, usize> = HashMap::new();
    for node in outermost.iter().map(|&index| &tree.nodes[index]) {
        *lengths.entry(node.keyword()).or_default() += node.lines.len();
    }
    let longest = lengths.into_iter().max_by_key(|&(keyword, length)| (length, keyword));
    let keyword = longest.and_then(|(keyword, _)| keyword);
    let tasks = all(tree, |_, node| is_labelled(node) && node.keyword() == Some("task"));
    let is_main = |index: &usize| tree.nodes[*index].keyword() == keyword;
    let series =
        if tasks.len() > 1 { tasks } else { outermost.into_iter().filter(is_main).collect() };
    with_siblings(tree, with_continuation(tree, without_repeats(tree, series)))
}

/// Adds the headings that go on with the series in a section such as "Testing" or "Review".
fn with_continuation(tree: &Tree, series: Vec<usize>) -> Vec<usize> {
    let Some(first) = series.first().map(|&index| &tree.nodes[index]) else { return series };
    let ids: HashSet<_> = series.iter().map(|&index| tree.nodes[index].id()).collect();
    let is_put_off = |index: usize| {
        tree.ancestors(index)
            .any(|above| has_any(&words(above.text), &["future", "deferred", "scope", "rollback"]))
    };
    let goes_on = |index: usize, node: &Node| {
        (node.shape, node.keyword()) == (first.shape, first.keyword())
            && !ids.contains(&node.id())
            && index > series[0]
            && (node.topic != Topic::Aside || tree.has_boxes(index) && !is_put_off(index))
    };
    all(tree, |index, node| series.binary_search(&index).is_ok() || goes_on(index, node))
}

/// Of two headings for the same work, such as a preview and the details, the longer is kept.
fn without_repeats(tree: &Tree, series: Vec<usize>) -> Vec<usize> {
    // Two phases may each number their tasks from 1, and each have a "Task 2: Write tests".
    let is_alike = |first: &Node, later: &Node| {
        let [own, other] = [first, later]
            .map(|node| words(split_state(node.label.map_or("", |label| label.rest)).0));
        let lies_among_work = |node: &Node| matches!(node.topic, Topic::Work | Topic::Unknown);
        let is_one_a_mention = lies_among_work(first) != lies_among_work(later)
            || first.lines.len().min(later.lines.len()) == 1;
        match first.shape == later.shape {
            true => own == other && is_one_a_mention,
            false => own.first() == other.first(),
        }
    };
    let is_separated = |node: &Node| node.label.is_some_and(|label| label.is_separated);
    let (mut kept, mut place_of): (Vec<usize>, _) = (Vec::new(), HashMap::new());
    for index in series {
        let node = &tree.nodes[index];
        let place = *place_of.entry(node.id()).or_insert(kept.len());
        let is_same = |first: &&Node| {
            !is_separated(node) || first.parent != node.parent && is_alike(first, node)
        };
        match kept.get(place).map(|&first| &tree.nodes[first]).filter(is_same) {
            Some(first) if is_separated(node) && first.lines.len() < node.lines.len() => {
                kept[place] = index
            }
            Some(_) => {}
            None => kept.push(index),
        }
    }
    kept.sort_unstable();
    kept
}

/// Adds the later sections beside the series that have work of their own, such as "Clean up".
fn with_siblings(tree: &Tree, series: Vec<usize>) -> Vec<usize> {
    let (Some(&first), Some(&last)) = (series.first(), series.last()) else { return series };
    let places: HashSet<_> = series.iter().map(|&index| tree.nodes[index].parent).collect();
    let ids: HashSet<_> = series.iter().map(|&index| tree.nodes[index].id()).collect();
    let holds_a_member = |index: usize| {
        series
            .get(series.partition_point(|&each| each < index))
            .is_some_and(|&next| next < tree.nodes[index].end)
    };
    let is_sibling = |index: usize, node: &Node| {
        let own_topic = Topic::of(node.text);
        // The headings of checklists are known only in English.
        let is_work = own_topic == Topic::Work
            || own_topic == Topic::Unknown && (index < last || node.text.is_ascii());
        node.shape == tree.nodes[first].shape
            && places.contains(&node.parent)
            && !holds_a_member(index)
            && match node.keyword() {
                Some(keyword) => {
                    Some(keyword) != tree.nodes[first].keyword() && !ids.contains(&node.id())
                }
                None => {
                    is_work
                        && tree.has_boxes(index)
                        && !tree.descendants(index).iter().any(|each| each.keyword().is_some())
                }
            }
    };
    tree.outermost(first..tree.nodes.len(), |index, node| {
        series.binary_search(&index).is_ok() || is_sibling(index, node)
    })
}

/// Labelled lines of one shape. Those whose numbers start again are the steps of something else.
fn labelled(tree: &Tree, has_shape: fn(&Node) -> bool) -> Vec<usize> {
    // Under "Dependencies", such lines name the work of other plans.
    let is_a_reference =
        |node: &Node| node.parent.is_some_and(|it| tree.nodes[it].text == "Dependencies");
    let is_labelled = |node: &Node| {
        has_shape(node)
            && may_hold_work(node.topic)
            && node.keyword().is_some()
            && !is_a_reference(node)
    };
    let keyword = tree.nodes.iter().find(|node| is_labelled(node)).and_then(Node::keyword);
    let series = all(tree, |_, node| is_labelled(node) && node.keyword() == keyword);
    let ids: HashSet<_> = series.iter().map(|&index| tree.nodes[index].id()).collect();
    if ids.len() == series.len() { several(series) } else { Vec::new() }
}

/// The boxes of each section in which some box is labelled.
fn labelled_boxes(tree: &Tree) -> Vec<usize> {
    let mut boxes = all(tree, |_, node| {
        node.own_box.is_some() && (may_hold_work(node.topic) || node.topic == Topic::Tracking)
    });
    if boxes.iter().any(|&index| {
        tree.nodes[index].keyword().is_some() && tree.nodes[index].topic == Topic::Work
    }) {
        boxes.retain(|&index| tree.nodes[index].topic == Topic::Work);
    }
    let labelled =
        boxes.iter().map(|&index| &tree.nodes[index]).filter(|node| node.keyword().is_some());
    let sections: HashSet<_> = labelled.map(|node| node.parent).collect();
    boxes.retain(|&index| sections.contains(&tree.nodes[index].parent));
    boxes
}

/// Boxes in sections of this topic. Where it is work, those in sections of no known topic count too.
fn boxes(tree: &Tree, topic: Topic) -> Vec<usize> {
    if !tree.nodes.iter().any(|node| node.own_box.is_some() && node.topic == topic) {
        return Vec::new();
    }
    let is_wanted = |own: Topic| own == topic || topic == Topic::Work && own == Topic::Unknown;
    // Under "Testing", a box such as "Write unit tests" is work too.
    let writes_tests = |node: &Node| {
        node.topic == Topic::Checks
            && ["Write ", "Add ", "Create "].iter().any(|verb| node.text.starts_with(verb))
            && node.text.contains("test")
    };
    let listed = if topic == Topic::Work { in_checklists_of_work(tree) } else { HashSet::new() };
    all(tree, |index, node| {
        node.own_box.is_some()
            && (is_wanted(node.topic) || writes_tests(node) || listed.contains(&index))
    })
}

/// The tracking nodes of each section such as "Checklist" that holds boxes of work. Such a section
/// is the list of work itself, and does not merely follow it.
fn in_checklists_of_work(tree: &Tree) -> HashSet<usize> {
    let is_work = |node: &Node| node.own_box.is_some() && node.topic == Topic::Work;
    all(tree, |_, node| node.inner_topic == Topic::Tracking)
        .into_iter()
        .filter(|&section| tree.descendants(section).iter().any(is_work))
        .flat_map(|section| section + 1..tree.nodes[section].end)
        .filter(|&index| tree.nodes[index].topic == Topic::Tracking)
        .collect()
}

fn numbered_headings(tree: &Tree, topic: Topic) -> Vec<usize> {
    let mut series =
        all(tree, |_, node| node.is_heading() && node.label.is_some() && node.topic == topic);
    while series.last().is_some_and(|&index| is_an_afterword(tree, index)) {
        series.pop();
    }
    several(series)
}

/// Only a whole title tells, since "Notes API" is work.
fn is_an_afterword(tree: &Tree, index: usize) -> bool {
    const TITLES: [&str; 4] = ["out of scope", "non-goals", "open questions", "future work"];
    let title = tree.nodes[index].label.map_or("", |label| label.rest);
    TITLES.iter().any(|it| title.eq_ignore_ascii_case(it)) && !tree.has_boxes(index)
}

/// Numbered headings, if most hold boxes or one has its own. Otherwise the numbers count a
/// document's chapters.
fn numbered_checklists(tree: &Tree) -> Vec<usize> {
    let has_boxes = |series: &Vec<usize>| {
        series.iter().filter(|&&index| tree.has_boxes(index)).count() * 2 > series.len()
            || series.iter().any(|&index| tree.nodes[index].own_box.is_some())
    };
    [Topic::Work, Topic::Unknown]
        .into_iter()
        .map(|topic| numbered_headings(tree, topic))
        .find(has_boxes)
        .unwrap_or_default()
}

/// The numbered items directly under the first heading such as "Steps" that has several.
fn numbered_items(tree: &Tree) -> Vec<usize> {
    let sections = tree.nodes.iter().enumerate().filter(|(_, node)| {
        node.is_heading() && node.inner_topic == Topic::Work && Topic::of(node.text) == Topic::Work
    });
    let items = |(index, section): (usize, &Node)| {
        several(tree.outermost(index + 1..section.end, |_, node| {
            node.number.is_some() && node.parent == Some(index)
        }))
    };
    sections.map(items).find(|items| !items.is_empty()).unwrap_or_default()
}

fn subsections_of_work(tree: &Tree) -> Vec<usize> {
    several(all(tree, |_, node| {
        node.is_heading() && node.topic == Topic::Work && node.inner_topic == Topic::Work
    }))
}

/// Numbered headings that are not the chapters of a design, or a list that is all the document.
fn numbered_anywhere(tree: &Tree) -> Vec<usize> {
    let headings = numbered_headings(tree, Topic::Unknown);
    let is_chapter = |&index: &usize| tree.nodes[index].inner_topic == Topic::Background;
    if headings.iter().filter(|index| is_chapter(index)).count() * 4 < headings.len() {
        return headings;
    }
    let is_on_top = |node: &Node| {
        node.parent.is_none_or(|parent| tree.nodes[parent].shape == Shape::Heading(1))
    };
    several(all(tree, |_, node| node.number.is_some() && is_on_top(node)))
}
