//! Ways to read a syntax tree that all three grammars share.

use std::sync::Arc;

use tree_sitter::Node;

use crate::source::{SourceFile, Span};

#[derive(Clone, Copy)]
pub struct Script<'t> {
    pub file: &'t Arc<SourceFile>,
    pub root: Node<'t>,
}

impl<'t> Script<'t> {
    pub fn text(self, node: Node) -> &'t str {
        self.file.text().get(node.byte_range()).unwrap_or_default()
    }

    pub fn field(self, node: Node, name: &str) -> &'t str {
        node.child_by_field_name(name).map_or("", |child| self.text(child))
    }

    /// The first line of a node, as the place that a finding shows.
    pub fn place(self, node: Node) -> Option<Span> {
        self.text(node).lines().next().map(|line| self.file.span_of(line))
    }

    /// The content of a Python or JavaScript string that has nothing computed in it.
    pub fn string(self, node: Node) -> Option<&'t str> {
        let computed =
            |part: &Node| matches!(part.kind(), "interpolation" | "template_substitution");
        if !matches!(node.kind(), "string" | "template_string")
            || children(node).iter().any(computed)
        {
            return None;
        }
        let content =
            node.child(0)?.end_byte()..node.child(node.child_count().checked_sub(1)?)?.start_byte();
        self.file.text().get(content)
    }
}

/// The named children, without comments.
pub fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// A node and all below it, in the order of the text. It uses no stack, however deep the tree.
pub fn descendants(node: Node) -> impl Iterator<Item = Node> {
    let mut cursor = Some(node.walk());
    std::iter::from_fn(move || {
        let walk = cursor.as_mut()?;
        let node = walk.node();
        if !walk.goto_first_child() {
            while !walk.goto_next_sibling() {
                if !walk.goto_parent() {
                    cursor = None;
                    break;
                }
            }
        }
        Some(node)
    })
}
