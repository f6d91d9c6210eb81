//! Turns the `case` statements of a shell script into flags and subcommands.

use tree_sitter::Node;

use super::arms::{Arm, Pattern, arms};
use super::{Command, Reader, State, variable};
use crate::rules::flags::interface::{Arity, Flag, Interface, Tolerated};
use crate::rules::flags::script::syntax::children;

impl<'t> Reader<'t> {
    pub(super) fn flag_loop(
        &mut self,
        node: Node<'t>,
        state: &mut State<'t>,
        command: &mut Command,
    ) {
        let statements = node.child_by_field_name("body").map(children).unwrap_or_default();
        let Some(&case) = statements.iter().rfind(|statement| statement.kind() == "case_statement")
        else {
            return;
        };
        let subject = variable(self.script.field(case, "value"));
        let condition = node.child_by_field_name("condition");
        let refuses = match condition.filter(|test| self.script.field(*test, "name") == "getopts") {
            Some(getopts) => self.getopts(getopts, case, &mut command.interface),
            None if subject
                .is_some_and(|name| self.is_current_argument(name, node, &statements)) =>
            {
                let test = self.script.field(node, "condition");
                command.interface.stops_at_operand |= test.contains("-*") || test.contains("^-");
                // The `getopt` program takes the start of a long flag for the flag.
                command.interface.abbreviates |= self.script.file.text().contains("getopt ");
                self.flags(case, &mut command.interface)
            }
            None => return,
        };
        self.understood.insert(case.id());
        // Code from elsewhere may have taken its own flags out first.
        let is_filtered = command.passes_on
            && self.script.file.text().contains("set -- ")
            && !command.interface.abbreviates;
        if refuses && !state.conditional && !is_filtered {
            command.refuses_flags = true;
            command.interface.place = self.script.place(case);
        }
        // What is left starts at the first operand only if the loop stopped there.
        if !command.interface.stops_at_operand && node.kind() == "while_statement" {
            state.shifted += usize::from(u8::MAX);
        }
    }

    fn is_current_argument(&self, name: &str, looping: Node<'t>, statements: &[Node<'t>]) -> bool {
        if looping.kind() == "for_statement" {
            let over = self.script.field(looping, "value").trim_matches('"');
            return name == self.script.field(looping, "variable")
                && matches!(over, "" | "$@" | "${@}");
        }
        let assignments = statements
            .iter()
            .flat_map(|statement| [vec![*statement], children(*statement)].concat());
        let mut copies = assignments.filter(|node| node.kind() == "variable_assignment");
        name == "1"
            || copies.any(|copy| {
                self.script.field(copy, "name") == name
                    && variable(self.script.field(copy, "value")) == Some("1")
            })
    }

    /// Declares the flags of a loop's `case`, and says whether it refuses all others.
    fn flags(&self, case: Node<'t>, interface: &mut Interface) -> bool {
        let (mut long_refused, mut short_refused) = (None, None);
        for arm in arms(self.script, case) {
            let rejects = arm.rejects(self.script, &self.functions);
            self.declare_flags(&arm, arm.arity(self.script), interface);
            for pattern in arm.patterns.iter().map(|text| Pattern::of(text)) {
                if matches!(pattern, Pattern::Anything | Pattern::AnyFlag | Pattern::AnyLongFlag) {
                    long_refused.get_or_insert(rejects);
                }
                if matches!(pattern, Pattern::Anything | Pattern::AnyFlag) {
                    short_refused.get_or_insert(rejects);
                }
                match pattern {
                    Pattern::Anything | Pattern::Word(_) => {
                        interface.stops_at_operand |= !rejects && arm.leaves_loop(self.script)
                    }
                    Pattern::Family(family) if !rejects => interface.tolerated.push(family),
                    _ => {}
                }
            }
        }
        if long_refused == Some(true) && short_refused != Some(true) {
            interface.tolerated.push(Tolerated::AnyShortFlag);
        }
        long_refused == Some(true)
    }

    fn declare_flags(&self, arm: &Arm<'t>, arity: Arity, interface: &mut Interface) {
        let names = arm.patterns.iter().filter_map(|text| match Pattern::of(text) {
            Pattern::Flag(name) => Some(name.to_owned()),
            _ => None,
        });
        let flag = Flag::new(names.collect(), arity, self.script.place(arm.node));
        if !flag.names.is_empty() {
            interface.flags.push(flag);
        }
    }

    fn getopts(&self, getopts: Node<'t>, case: Node<'t>, interface: &mut Interface) -> bool {
        let letters = self.script.field(getopts, "argument").trim_matches(['"', '\'']);
        let mut rest = letters.chars().peekable();
        while let Some(letter) = rest.next() {
            let arity = if rest.next_if_eq(&':').is_some() { Arity::One } else { Arity::Zero };
            if letter.is_ascii_alphanumeric() {
                interface.flags.push(Flag::new(
                    vec![format!("-{letter}")],
                    arity,
                    self.script.place(getopts),
                ));
            }
        }
        interface.stops_at_operand = true;
        let arms = arms(self.script, case);
        let unknown = arms
            .iter()
            .find(|arm| arm.patterns.iter().any(|text| matches!(text.as_str(), "?" | "*" | "[?]")));
        // `-:` is the trick that lets long flags through.
        !letters.contains(['-', '$'])
            && unknown.is_some_and(|arm| arm.rejects(self.script, &self.functions))
    }

    /// A `case` on the first argument that is not yet a subcommand.
    pub(super) fn choice(&mut self, case: Node<'t>, state: &State<'t>, command: &mut Command) {
        self.understood.insert(case.id());
        let guarded = command.refuses_flags && !command.interface.stops_at_operand;
        for arm in arms(self.script, case) {
            self.declare_flags(&arm, Arity::Rest, &mut command.interface);
            let rejects = arm.rejects(self.script, &self.functions);
            let mut names = Vec::new();
            for text in &arm.patterns {
                match Pattern::of(text) {
                    Pattern::Word("") | Pattern::Flag(_) => {}
                    Pattern::Word(name) => names.push(name.to_owned()),
                    Pattern::Anything if rejects => {
                        command.refuses_words = true;
                        command.interface.place = self.script.place(case);
                    }
                    Pattern::Anything => command.passes_on |= arm.passes_arguments_on(),
                    _ if rejects => {}
                    Pattern::AnyFlag | Pattern::AnyLongFlag => {
                        command.interface.tolerated.push(Tolerated::Prefix("-".into()))
                    }
                    Pattern::Family(family) => command.interface.tolerated.push(family),
                }
            }
            if !names.is_empty() {
                self.subcommand(&arm, names, guarded, state, &mut command.interface);
            }
        }
    }

    fn subcommand(
        &mut self,
        arm: &Arm<'t>,
        names: Vec<String>,
        guarded: bool,
        state: &State<'t>,
        parent: &mut Interface,
    ) {
        let mut command = Command::default();
        command.interface.place = self.script.place(arm.node);
        let mut state = State { chosen: state.chosen + 1, ..state.clone() };
        for statement in &arm.statements {
            self.visit(*statement, &mut state, &mut command);
        }
        // A first `case` may only check the name, and a later one do the work.
        parent.commands.retain(|earlier| {
            earlier.open.is_none() || earlier.names.iter().any(|name| !names.contains(name))
        });
        parent.commands.insert(0, Interface { names, ..command.finish(guarded) });
    }
}
