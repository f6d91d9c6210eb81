//! Finds the work in a document that has none of the usual lists, and that lies where work is kept.

use std::collections::BTreeMap;

use super::series::{Confidence, Series};
use super::tree::{Node, Shape, Tree};
use crate::model::read::expectation::words;
use crate::model::read::topic::Topic;
use crate::source::text::is_listed;

/// These are the stems of words, since other languages inflect them or write no spaces.
const GOAL: &str = "goal objectiv scope problem descri context objetiv objecti escopo alcance ziel цель описание \
    目标 目的 背景 概要 목표 목적";
const WORK: &str = "task steps tarea tarefa pasos passos tâche étapes aufgabe schritte umsetzung задачи шаги \
    任务 步骤 手順 タスク 작업 단계";
const CHECKS: &str = "verif vérif valida aceit acept critér criteri critère abnahme akzeptanz проверка критерии \
    验收 验证 検証 受け入れ 검증";
/// What these count is not work.
const OTHER_THINGS: &str = "section chapter appendix option approach alternative decision question example \
    scenario case finding risk version level layer table figure page run round test opción opção 方案";

pub fn list(tree: &Tree) -> Option<Series> {
    vague(counted_headings(tree))
        .or_else(|| vague(listed_work(tree, 4)))
        .or_else(|| vague(counted_items(tree)))
        .or_else(|| vague(headed_files(tree)))
}

/// The bullets under a heading that is just "Tasks", and not "Related tasks" or the like.
pub fn bare_list(tree: &Tree) -> Option<Series> {
    vague(listed_work(tree, 1))
}

fn vague(nodes: Vec<usize>) -> Option<Series> {
    (!nodes.is_empty()).then_some(Series { nodes, clarity: Confidence::Vague })
}

/// A short document that says what is wanted and how that is checked. It is one task.
pub fn ticket(tree: &Tree) -> Option<Series> {
    const MOST_LINES: usize = 200;
    let sections = || tree.nodes.iter().skip(1).filter(|node| node.is_heading());
    let is_wish = |node: &Node| {
        is_about(node, GOAL) || is_about(node, WORK) || Topic::of(node.text) == Topic::Work
    };
    let is_check = |node: &Node| Topic::of(node.text) == Topic::Checks || is_about(node, CHECKS);
    // A story says what it is, and may spell out its code at any length.
    let is_story = tree.nodes.first().is_some_and(|title| title.text.starts_with("Story "))
        && sections()
            .any(|node| matches!(node.text, "Story" | "User Story" | "Definition of Done"));
    let is_ticket = tree.has_title()
        && (is_story || tree.lines.len() <= MOST_LINES && sections().any(is_wish))
        && sections().any(is_check);
    is_ticket.then(Series::whole)
}

fn is_about(heading: &Node, stems: &str) -> bool {
    let words = words(heading.text);
    let has = |stem: &str| {
        let is_spaced = stem.starts_with(|c: char| c.is_lowercase());
        words.iter().any(|word| word.starts_with(stem) || !is_spaced && word.contains(stem))
    };
    words.len() <= 4 && stems.split(' ').any(has)
}

/// Headings that count up after one word, whatever the word and its language: `Fix 1`, `Fix 2`.
fn counted_headings(tree: &Tree) -> Vec<usize> {
    let mut by_word: BTreeMap<(usize, String), Vec<(usize, u32)>> = BTreeMap::new();
    for (index, node) in tree.nodes.iter().enumerate() {
        let may_be_work = matches!(node.topic, Topic::Work | Topic::Unknown);
        if let (Shape::Heading(level), Some((word, number)), true) =
            (node.shape, counter(node.text), may_be_work)
        {
            by_word.entry((level, word)).or_default().push((index, number));
        }
    }
    let counts_up = |all: &Vec<(usize, u32)>| {
        all.len() > 1 && all.windows(2).all(|pair| pair[0].1.checked_add(1) == Some(pair[1].1))
    };
    let outermost = by_word.into_values().find(counts_up);
    outermost.into_iter().flatten().map(|(index, _)| index).collect()
}

/// One numbered list that goes on from section to section.
fn counted_items(tree: &Tree) -> Vec<usize> {
    let items = tree.outermost(0..tree.nodes.len(), |_, node| node.number.is_some());
    let nodes = || items.iter().map(|&index| &tree.nodes[index]);
    let counts_up = nodes().zip(1u32..).all(|(node, count)| node.id() == Some(&count.to_string()));
    let has_sections = nodes().zip(nodes().skip(1)).any(|(one, next)| one.parent != next.parent);
    let is_work = nodes().all(|node| node.topic != Topic::Aside);
    if counts_up && has_sections && is_work { items } else { Vec::new() }
}

/// Numbered subsections, most of which name a file, as under "Files to Modify".
fn headed_files(tree: &Tree) -> Vec<usize> {
    let lists_files = |section: usize| tree.nodes[section].text.starts_with("Files to ");
    let headings = tree.outermost(0..tree.nodes.len(), |_, node| {
        let is_work = matches!(node.topic, Topic::Work | Topic::Unknown)
            || node.parent.is_some_and(lists_files);
        node.shape == Shape::Heading(3) && node.label.is_some() && is_work
    });
    let naming = headings.iter().filter(|&&index| tree.nodes[index].text.contains('`')).count();
    if naming > 1 && naming * 3 > headings.len() * 2 { headings } else { Vec::new() }
}

fn counter(heading: &str) -> Option<(String, u32)> {
    let (word, rest) = heading.split_at(heading.find(|c: char| !c.is_alphabetic())?);
    let digits = rest.trim_start_matches([' ', '-']).split(|c: char| !c.is_ascii_digit()).next()?;
    let word = word.to_lowercase();
    (word.chars().count() > 1 && !is_listed(OTHER_THINGS, &word))
        .then_some((word, digits.parse().ok()?))
}

/// The items directly under the first heading such as "Tasks" that has several, numbered or not.
fn listed_work(tree: &Tree, most_words: usize) -> Vec<usize> {
    let sections = tree.nodes.iter().enumerate().skip(1).filter(|(_, node)| {
        node.is_heading()
            && node.inner_topic != Topic::Aside
            && is_about(node, WORK)
            && words(node.text).len() <= most_words
    });
    let items = |(index, section): (usize, &Node)| {
        tree.outermost(index + 1..section.end, |_, node| {
            matches!(node.shape, Shape::Item(_)) && node.parent == Some(index)
        })
    };
    sections.map(items).find(|items| items.len() > 1).unwrap_or_default()
}
