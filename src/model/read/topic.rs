//! What a section of a plan is about, told by its heading.

use super::expectation::words;
use crate::source::text::is_listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// What is to be done.
    Work,
    /// How the work is checked.
    Checks,
    /// What a person is to check by hand.
    Manual,
    /// A list that follows work which may be described elsewhere.
    Tracking,
    /// Why the work is wanted, and what is known.
    Background,
    /// Notes on finished work, risks, and work that is left out.
    Aside,
    Unknown,
}

const ASIDE: &str = "notes note review reviews risk risks rollback future deferred followup followups questions \
    log changelog record retrospective outcomes completion findings surprises alternatives alternative scope \
    references sources appendix estimate estimates timeline troubleshooting usage example examples learnings \
    results completed built accomplished prerequisites preconditions precondition entry gate check constitution history deployment";
const CHECKS: &str = "verification verify verifying validation validate acceptance criteria testing tests test checks \
    gates dod critérios criterios 検証 验证 検証方法 验收标准";
const TRACKING: &str = "progress checklist tracking tracker status";
const WORK: &str = "tasks subtasks steps implementation changes work todo todos dos plan phases milestones units \
    blueprint breakdown approach execution fix fixes solution modifications order phased \
    tarefas tareas tâches passos pasos";
const BACKGROUND: &str = "context overview summary background goal goals objective objectives problem motivation why \
    decisions decision architecture design research analysis requirements current existing patterns \
    considerations dependencies constraints assumptions files story purpose principles metrics flow state";
const WORK_IN_OTHER_SCRIPTS: [&str; 9] =
    ["実装", "変更内容", "手順", "タスク", "实施", "实现", "任务", "步骤", "执行顺序"];

impl Topic {
    pub fn of(heading: &str) -> Self {
        // A remark, or what follows a colon, names the subject and not the kind of section.
        let own = heading.split(['(', ':', '—']).find(|part| part.contains(char::is_alphabetic));
        let words = words(own.unwrap_or_default());
        let words: Vec<&str> = words
            .iter()
            .map(String::as_str)
            .filter(|word| word.contains(char::is_alphabetic))
            .collect();
        let has = |list: &str| words.iter().any(|word| is_listed(list, word));
        let has_pair = |pair: [&str; 2]| words.windows(2).any(|own| own == pair);
        match words[..] {
            // A long heading is a title, in which any word may occur.
            [_, _, _, _, _, _, _, ..] => Self::Unknown,
            ["manual" | "manually", ..] if has(CHECKS) || words.len() == 1 => Self::Manual,
            ["done", "when"] | ["success", "metrics"] | ["definition", "of", "done", ..] => {
                Self::Checks
            }
            ["add" | "write" | "create" | "update" | "fix" | "implement" | "remove", _, ..] => {
                Self::Unknown
            }
            _ if has_pair(["follow", "up"])
                || has_pair(["follow", "ups"])
                || has_pair(["next", "steps"]) =>
            {
                Self::Aside
            }
            _ if has_pair(["not", "doing"]) || has_pair(["non", "goals"]) => Self::Aside,
            ["deliverables"] => Self::Tracking,
            _ if has(CHECKS)
                && !has(
                    "pre entry prerequisites preconditions results findings record review tasks",
                ) =>
            {
                Self::Checks
            }
            _ if has(ASIDE) => Self::Aside,
            _ if has(TRACKING) => Self::Tracking,
            [.., "tasks" | "steps" | "changes" | "plan"] => Self::Work,
            _ if has(BACKGROUND) => Self::Background,
            _ if has(WORK) || WORK_IN_OTHER_SCRIPTS.iter().any(|word| heading.contains(word)) => {
                Self::Work
            }
            _ => Self::Unknown,
        }
    }

    /// The topic of a section with this heading, inside one with the topic `outer`.
    pub fn within(self, outer: Self) -> Self {
        match (outer, self) {
            (Self::Aside | Self::Manual, _) | (_, Self::Unknown) => outer,
            (Self::Checks, Self::Work | Self::Background | Self::Tracking) => outer,
            _ => self,
        }
    }
}
