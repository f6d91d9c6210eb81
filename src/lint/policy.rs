//! Decides which findings are shown, and how: allows, configured severities, and series.

use std::collections::{HashMap, HashSet};

use crate::config::{Config, RuleSetting};
use crate::rules::unused_allow;
use crate::source::{Allow, Blocks, Finding, Related, Severity, secret};

/// Finds the allows over a finding without trying each of a large plan's.
struct Allows<'a> {
    all: &'a [Allow],
    by_rule: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Allows<'a> {
    fn new(all: &'a [Allow]) -> Self {
        let mut by_rule: HashMap<&str, Vec<usize>> = HashMap::new();
        all.iter()
            .enumerate()
            .for_each(|(index, allow)| by_rule.entry(&allow.rule).or_default().push(index));
        Self { all, by_rule }
    }

    fn over(&self, finding: &Finding) -> impl Iterator<Item = usize> {
        let candidates = self.by_rule.get(finding.rule.id).into_iter().flatten().copied();
        candidates.filter(|&index| self.all[index].covers(finding))
    }

    fn reason(&self, finding: &Finding) -> Option<&'a str> {
        self.over(finding)
            .map(|index| self.all[index].reason.as_str())
            .find(|reason| !reason.is_empty())
    }
}

pub fn for_lint(mut findings: Vec<Finding>, allows: &[Allow], config: &Config) -> Vec<Finding> {
    let index = Allows::new(allows);
    let used: HashSet<usize> = findings.iter().flat_map(|finding| index.over(finding)).collect();
    let others = allows
        .iter()
        .enumerate()
        .filter(|(_, allow)| *allow.rule != unused_allow::RULE.id || allow.reason.is_empty());
    findings.extend(
        others.filter_map(|(place, allow)| unused_allow::check(allow, used.contains(&place))),
    );
    findings.retain(|finding| index.reason(finding).is_none());
    let configured = |finding: Finding| match config.lint.rules.get(finding.rule.id) {
        None => Some(finding),
        Some(RuleSetting::Off) => None,
        Some(RuleSetting::Warning) => Some(finding.severity(Severity::Warning)),
        Some(RuleSetting::Error) => Some(Finding {
            is_advisory: !finding.is_blocker(),
            ..finding.severity(Severity::Error)
        }),
    };
    findings.into_iter().filter_map(configured).collect()
}

pub struct Blockers {
    /// As errors.
    pub blockers: Vec<Finding>,
    /// Each with the reason of the allow that lifted it.
    pub lifted: Vec<(Finding, String)>,
}

/// No configuration counts here, and an allow only where the rule rests on a heuristic.
pub fn for_preflight(findings: Vec<Finding>, allows: &[Allow]) -> Blockers {
    let index = Allows::new(allows);
    let mut sorted = Blockers { blockers: Vec::new(), lifted: Vec::new() };
    for finding in findings.into_iter().filter(Finding::is_blocker) {
        // An editor inserts "TODO" for the person to replace, and that is no reason to let a run start.
        let reason = index.reason(&finding).filter(|reason| !reason.starts_with("TODO"));
        match reason.filter(|_| finding.rule.blocks == Blocks::UnlessAllowed) {
            Some(reason) => sorted.lifted.push((finding, reason.to_owned())),
            None => sorted.blockers.push(finding.severity(Severity::Error)),
        }
    }
    sorted
}

/// Findings as people see them: sorted, each once, a series as one, and with no credential.
pub fn present(mut findings: Vec<Finding>) -> Vec<Finding> {
    Finding::sort(&mut findings);
    findings.dedup_by(|later, earlier| {
        let is_repeat = later.identity() == earlier.identity();
        earlier.severity =
            if is_repeat { earlier.severity.max(later.severity) } else { earlier.severity };
        is_repeat
    });
    let mut shown: Vec<Finding> = Vec::new();
    let mut first_of_series = HashMap::new();
    let mut repeats: HashMap<usize, usize> = HashMap::new();
    for mut finding in findings {
        mask(&mut finding);
        let key = finding.series.take().map(|series| (finding.rule.id, finding.severity, series));
        match key
            .map(|key| *first_of_series.entry(key).or_insert(shown.len()))
            .filter(|&first| first < shown.len())
        {
            Some(first) => {
                *repeats.entry(first).or_default() += 1;
                absorb(&mut shown[first], finding);
            }
            None => shown.push(finding),
        }
    }
    for (first, more) in repeats {
        shown[first].message.push_str(&format!(" (and {more} more like it)"));
    }
    shown
}

fn mask(finding: &mut Finding) {
    let related = finding.related.iter_mut().map(|related| &mut related.message);
    for text in [&mut finding.message]
        .into_iter()
        .chain(&mut finding.label)
        .chain(&mut finding.help)
        .chain(related)
    {
        *text = secret::mask(text).into_owned();
    }
}

fn absorb(first: &mut Finding, mut next: Finding) {
    let message = if next.message == first.message { "and here".to_owned() } else { next.message };
    first.related.push(Related { span: next.span, message });
    first.related.append(&mut next.related);
    match (&mut first.fix, next.fix) {
        (Some(fix), Some(more)) => {
            fix.safety = fix.safety.max(more.safety);
            fix.edits.extend(more.edits);
        }
        (fix @ None, more) => *fix = more,
        (Some(_), None) => {}
    }
}
