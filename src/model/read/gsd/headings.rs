//! GSD's quick plans, which have `Task N` headings and bold labels in place of tags.

use crate::model::read::markdown::task_heading;
use crate::source::text::range_in;

pub struct Section<'a> {
    pub title: &'a str,
    pub is_task: bool,
    /// Each label in lower case, and the text up to the next.
    pub fields: Vec<(String, &'a str)>,
}

/// A section such as "Verification" counts as one field of that name.
pub fn sections(body: &str) -> Vec<Section<'_>> {
    let mut sections: Vec<Section> = Vec::new();
    let mut is_code = false;
    for line in body.lines().map(str::trim) {
        is_code ^= line.starts_with("```");
        let title = line
            .strip_prefix("##")
            .map(|rest| rest.trim_start_matches('#').trim())
            .filter(|_| !is_code);
        let label =
            line.trim_start_matches("- ").strip_prefix("**").and_then(|rest| rest.split_once(':'));
        let label = label.filter(|(name, _)| {
            !is_code && name.len() < 24 && !name.trim_end_matches('*').contains('*')
        });
        match (title, label, sections.last_mut()) {
            (Some(title), ..) => sections.push(Section {
                title,
                is_task: task_heading(title).is_some(),
                fields: vec![(title.to_lowercase(), &line[line.len()..])],
            }),
            (None, Some((name, rest)), Some(section)) if section.is_task => {
                section.fields.push((
                    name.trim_end_matches('*').to_lowercase(),
                    rest.trim_start_matches(['*', ' ']),
                ));
            }
            (None, _, Some(Section { fields, .. })) if line.contains(|c| c != '-') => {
                if let Some((_, text)) = fields.last_mut() {
                    *text = &body[range_in(body, text).start..range_in(body, line).end];
                }
            }
            _ => {}
        }
    }
    sections
}
