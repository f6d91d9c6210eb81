//! Makes tasks of the nodes of a series.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::state::State;
use super::tree::{Node, Shape, Tree};
use crate::model::read::document::{Block, within};
use crate::model::read::ids::{Ids, unused};
use crate::model::read::label::{Label, split_state};
use crate::model::read::markdown::Body;
use crate::model::read::prose;
use crate::model::read::topic::Topic;
use crate::model::{Criterion, Step, Task, Tick};
use crate::source::{SourceFile, Span, Spanned};

pub struct Items<'a> {
    pub file: &'a Arc<SourceFile>,
    pub tree: &'a Tree<'a>,
    pub series: &'a [usize],
}

impl<'a> Items<'a> {
    fn nodes(&self) -> impl Iterator<Item = &'a Node<'a>> {
        self.series.iter().map(|&index| &self.tree.nodes[index])
    }

    /// The word by which the plan refers to its items.
    pub fn keyword(&self) -> Option<&'static str> {
        self.nodes().find_map(Node::keyword)
    }

    /// An item without a number is named by its position, and numbers that start again get a
    /// suffix. Only a label that its neighbour has too is left as a fault.
    pub fn ids(&self) -> Vec<Spanned<String>> {
        let mut taken: HashSet<String> =
            self.nodes().filter_map(Node::id).map(str::to_owned).collect();
        let (mut seen, mut previous) = (HashSet::new(), None);
        let id = |(node, position): (&Node<'a>, usize)| {
            let place = Some((node.parent, node.keyword(), node.id()));
            let is_slip =
                std::mem::replace(&mut previous, place) == place && node.keyword().is_some();
            let value = match node.id() {
                Some(id) if seen.insert(id) || is_slip => id.to_owned(),
                Some(id) if node.label.is_some() => unused(&mut taken, id.to_owned()),
                _ => unused(&mut taken, position.to_string()),
            };
            Spanned::new(value, self.file.span_of(node.id().unwrap_or_else(|| title(node))))
        };
        self.nodes().zip(1..).map(id).collect()
    }

    /// Each task, with what was read from its text.
    pub fn read(
        &self,
        ids: Vec<Spanned<String>>,
        known: &Ids,
        blocks: &[Block],
    ) -> Vec<(Task, Body)> {
        let mut repeats = self.repeats();
        let read = |(&index, id): (&usize, Spanned<String>)| {
            let node = &self.tree.nodes[index];
            let state = State::of(
                self.tree,
                index,
                &repeats.remove(&(node.keyword(), node.id())).unwrap_or_default(),
            );
            let title: Spanned<String> = self.file.span_of(title(node)).into();
            let span = self.span(node);
            let below = self.file.span(
                self.file.span_of(self.tree.lines[node.lines.start].text).range().end
                    ..span.range().end,
            );
            let text = if node.is_heading() { &below } else { &span };
            let body = Body::read_freely(&title.span, within(blocks, text), known);
            let mut task = Task {
                desc: Spanned::new(contract(&title, &below, &state), span.clone()),
                steps: self.steps(index),
                progress: state.progress(),
                tick: Tick::Edits(state.tick(self.file)),
                title: Some(title).filter(|title| !title.is_empty()),
                ..Task::new(id, span)
            };
            self.add_guesses(&mut task, index);
            (task, body)
        };
        self.series.iter().zip(ids).map(read).collect()
    }

    /// The nodes outside the series that have the label of one inside it.
    fn repeats(&self) -> HashMap<(Option<&'static str>, Option<&'a str>), Vec<usize>> {
        let is_member = |index: usize| self.series.binary_search(&index).is_ok();
        let keyword = self.keyword();
        let labelled = self.tree.outermost(0..self.tree.nodes.len(), |index, node| {
            is_member(index)
                || keyword.is_some() && node.keyword() == keyword && node.topic != Topic::Aside
        });
        let mut repeats: HashMap<_, Vec<usize>> = HashMap::new();
        for index in labelled.into_iter().filter(|&index| !is_member(index)) {
            repeats.entry((keyword, self.tree.nodes[index].id())).or_default().push(index);
        }
        repeats
    }

    fn span(&self, node: &Node) -> Span {
        let [first, last] = [node.lines.start, node.lines.end - 1]
            .map(|line| self.file.span_of(self.tree.lines[line].text).range());
        self.file.span(first.start..last.end)
    }

    /// Its outermost boxes and labelled parts, else its numbered parts.
    fn steps(&self, index: usize) -> Vec<Step> {
        let inside = || index + 1..self.tree.nodes[index].end;
        let is_work = |node: &Node| {
            !matches!(node.topic, Topic::Checks | Topic::Manual)
                || node.topic == self.tree.nodes[index].topic
        };
        let mut steps = self.tree.outermost(inside(), |_, node| {
            is_work(node)
                && (node.own_box.is_some()
                    || node.keyword().is_some() && node.shape != Shape::Quoted)
        });
        if steps.is_empty() {
            steps = self.tree.outermost(inside(), |_, node| is_work(node) && node.id().is_some());
        }
        steps
            .into_iter()
            .map(|step| Step::new(self.file.span_of(self.tree.nodes[step].text).into()))
            .collect()
    }

    /// The files that its title and its steps name, and the looks that they ask of a person.
    fn add_guesses(&self, task: &mut Task, index: usize) {
        let lines = task.title.iter().chain(task.steps.iter().map(|step| &step.text));
        for line in lines {
            let sentence = Label::at(line.span.text()).map_or(line.span.text(), |label| label.rest);
            let sentence = self.file.span_of(sentence);
            task.claims.extend(prose::written_files(&sentence));
            task.creates.extend(prose::created_file(&sentence));
            if prose::is_look(sentence.text()) && !self.tree.nodes[index].is_heading()
                || sentence.text().contains("User Manual Verification")
            {
                task.criteria.push(Criterion::manual(sentence.into()));
            }
        }
    }
}

fn title<'a>(node: &Node<'a>) -> &'a str {
    split_state(node.label.map_or(node.text, |label| label.rest)).0
}

/// The status line is left out, so that marking the task as done does not change it.
fn contract(title: &str, below: &Span, state: &State) -> String {
    let is_status = |line: &&str| state.status.is_some_and(|(own, _)| std::ptr::eq(own, *line));
    let lines = below.text().lines().filter(|line| !is_status(line));
    format!("{title}{}", lines.collect::<Vec<_>>().join("\n"))
        .trim_end_matches("---")
        .trim()
        .to_owned()
}
