//! The parsers of a script while it is being read, and the interface that they add up to.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use super::NO_PARSER;
use crate::rules::flags::interface::{Interface, Tolerated};
use crate::source::Span;

pub const COMPUTED: &str = "its parser has a name or setting that is computed";
pub const PASSES_UNKNOWN: &str = "its parser lets unknown flags through";
pub const HANDED_AWAY: &str = "its parser is extended by code that cannot be followed";

const MAX_COMMAND_DEPTH: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Library {
    Argparse,
    Click,
    Typer,
    Commander,
    Yargs,
    ParseArgs,
}

pub struct Parser {
    pub library: Library,
    /// All but its subcommands, which are the parsers that name it as their parent.
    pub interface: Interface,
    pub parent: Option<Id>,
    /// The script gives it the command line.
    pub runs: bool,
    /// It has positional arguments, so an operand need not be a subcommand.
    pub takes_operands: bool,
    /// A subcommand may run without being named, or several may run in a row.
    pub blurs_commands: bool,
    /// For typer: it stays a group even with one command. For yargs: it is strict.
    pub confirmed: bool,
}

#[derive(Default)]
pub struct Draft {
    parsers: Vec<Parser>,
    /// Libraries of which some parser was lost track of, and then declared something.
    pub strays: Vec<Library>,
    /// Flags that the script looks for without its parser.
    pub by_hand: BTreeSet<String>,
    /// The script reads or changes single arguments itself, so it may choose the subcommand.
    pub handles_arguments: bool,
}

impl Draft {
    pub fn add(&mut self, library: Library, place: Option<Span>) -> Id {
        self.parsers.push(Parser {
            library,
            interface: Interface { place, ..Interface::default() },
            parent: None,
            runs: false,
            takes_operands: false,
            blurs_commands: false,
            confirmed: false,
        });
        Id(self.parsers.len() - 1)
    }

    pub fn add_below(&mut self, parent: Id, names: Vec<String>, place: Option<Span>) -> Id {
        let id = self.add(self[parent].library, place);
        self[id].parent = Some(parent);
        self[id].interface.names = names;
        id
    }

    pub fn open(&mut self, id: Id, why: &'static str) {
        self[id].interface.open.get_or_insert(why);
    }

    /// Other code gets the parser, and may add to it unless it has done its work already.
    pub fn hand_away(&mut self, id: Id) {
        if !(self[id].runs && self[id].library == Library::Argparse) {
            self.open(id, HANDED_AWAY);
        }
    }

    fn ids(&self) -> impl Iterator<Item = Id> + use<> {
        (0..self.parsers.len()).map(Id)
    }

    pub fn finish(self) -> Result<Interface, &'static str> {
        if self.parsers.iter().any(|parser| self.strays.contains(&parser.library)) {
            return Err(HANDED_AWAY);
        }
        let mut roots: Vec<Id> = self.ids().filter(|&id| self[id].runs).collect();
        if roots.is_empty() {
            // A packaged command is started by its entry point, not by its own file.
            let is_entry =
                |parser: &Parser| matches!(parser.library, Library::Click | Library::Typer);
            roots.extend(self.ids().filter(|&id| self[id].parent.is_none() && is_entry(&self[id])));
        }
        let mut interfaces = roots.iter().map(|&root| self.program(root));
        let mut interface = interfaces.next().ok_or(NO_PARSER)?;
        if roots.len() > 1 || self.handles_arguments {
            interface = interface.flattened();
            interfaces.for_each(|other| interface.absorb(other));
        }
        interface.tolerate_everywhere(
            &self.by_hand.into_iter().map(Tolerated::Word).collect::<Vec<_>>(),
        );
        Ok(interface)
    }

    fn program(&self, root: Id) -> Interface {
        let mut interface = self.assemble(root, 0);
        match self[root].library {
            Library::Typer if !self[root].confirmed && interface.commands.len() == 1 => {
                interface = interface.flattened();
            }
            Library::Yargs if !self[root].confirmed => interface.open = Some(PASSES_UNKNOWN),
            _ => {}
        }
        interface
    }

    fn assemble(&self, id: Id, depth: usize) -> Interface {
        let parser = &self[id];
        let mut interface = parser.interface.clone();
        if depth == MAX_COMMAND_DEPTH {
            return Interface { open: Some(COMPUTED), ..interface };
        }
        let below = self.ids().filter(|&other| self[other].parent == Some(id));
        interface.commands.extend(below.map(|child| self.assemble(child, depth + 1)));
        let has_unnamed = interface.commands.iter().any(|command| command.names.is_empty());
        interface.only_commands = !interface.commands.is_empty() && !parser.takes_operands;
        if parser.blurs_commands || has_unnamed { interface.flattened() } else { interface }
    }
}

impl Index<Id> for Draft {
    type Output = Parser;

    fn index(&self, id: Id) -> &Parser {
        &self.parsers[id.0]
    }
}

impl IndexMut<Id> for Draft {
    fn index_mut(&mut self, id: Id) -> &mut Parser {
        &mut self.parsers[id.0]
    }
}

pub fn owned<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    names.into_iter().map(String::from).collect()
}
