//! What a command line accepts, whether that was read from a script, from help text or from clap.

use crate::source::Span;

/// A program, or one of its subcommands.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// A subcommand's name, then its aliases.
    pub names: Vec<String>,
    /// Where it is declared.
    pub place: Option<Span>,
    pub flags: Vec<Flag>,
    pub commands: Vec<Interface>,
    /// Why it may accept more than is listed here. Nothing is reported against an open interface.
    pub open: Option<&'static str>,
    /// Its first operand can only be one of `commands`.
    pub only_commands: bool,
    /// It also takes the flags of the command above it.
    pub inherits: bool,
    /// The start of a long flag stands for the flag.
    pub abbreviates: bool,
    /// What follows its first operand is not read as flags.
    pub stops_at_operand: bool,
    /// Words that are accepted without being declared, so they are never suggested or demanded.
    pub tolerated: Vec<Tolerated>,
}

#[derive(Clone, Debug)]
pub struct Flag {
    /// With their dashes.
    pub names: Vec<String>,
    pub arity: Arity,
    pub place: Option<Span>,
    /// Left out of the program's own help, so its manual may leave it out too.
    pub hidden: bool,
}

/// How many of the following words belong to a flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    Zero,
    One,
    /// Any number, up to the next flag.
    Unknown,
    /// All of them, flags too.
    Rest,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tolerated {
    Word(String),
    Prefix(String),
    AnyShortFlag,
}

impl Tolerated {
    fn covers(&self, word: &str) -> bool {
        match self {
            Self::Word(known) => word == known,
            Self::Prefix(prefix) => word.starts_with(prefix),
            Self::AnyShortFlag => word.starts_with('-') && !word.starts_with("--"),
        }
    }
}

impl Flag {
    pub fn new(names: Vec<String>, arity: Arity, place: Option<Span>) -> Self {
        Self { names, arity, place, hidden: false }
    }

    /// Its first long name, else its first.
    pub fn name(&self) -> &str {
        let long = self.names.iter().find(|name| name.starts_with("--"));
        long.or(self.names.first()).map_or("", String::as_str)
    }

    /// The `--no-x` of each `--x`.
    pub fn negations(&self) -> Vec<String> {
        let stems = self.names.iter().filter_map(|name| name.strip_prefix("--"));
        stems.map(|stem| format!("--no-{stem}")).collect()
    }
}

impl Interface {
    pub fn opened(why: &'static str) -> Self {
        Self { open: Some(why), ..Self::default() }
    }

    pub fn name(&self) -> &str {
        self.names.first().map_or("", String::as_str)
    }

    pub fn command(&self, word: &str) -> Option<&Interface> {
        self.commands.iter().find(|command| command.names.iter().any(|name| name == word))
    }

    /// The subcommand of this name, which is added if it is new.
    pub fn command_mut(&mut self, word: &str) -> &mut Interface {
        let known = self.commands.iter().position(|c| c.names.iter().any(|name| name == word));
        let index = known.unwrap_or_else(|| {
            self.commands.push(Self { names: vec![word.into()], ..Self::default() });
            self.commands.len() - 1
        });
        &mut self.commands[index]
    }

    pub fn tolerates(&self, word: &str) -> bool {
        self.tolerated.iter().any(|tolerated| tolerated.covers(word))
    }

    pub fn tolerate(&mut self, words: impl IntoIterator<Item = impl Into<String>>) {
        self.tolerated.extend(words.into_iter().map(|word| Tolerated::Word(word.into())));
    }

    pub fn tolerate_everywhere(&mut self, words: &[Tolerated]) {
        self.tolerated.extend_from_slice(words);
        self.commands.iter_mut().for_each(|command| command.tolerate_everywhere(words));
    }

    /// The arity of a flag that this command itself accepts.
    pub fn arity_of(&self, word: &str) -> Option<Arity> {
        let find = |matches: &dyn Fn(&String) -> bool| {
            self.flags.iter().find(|flag| flag.names.iter().any(matches)).map(|flag| flag.arity)
        };
        let abbreviated = self.abbreviates && word.starts_with("--");
        find(&|name| name == word)
            .or_else(|| find(&|name| abbreviated && name.starts_with(word)))
            .or_else(|| self.tolerates(word).then_some(Arity::Unknown))
    }

    /// This command and all below it.
    pub fn family(&self) -> Vec<&Interface> {
        std::iter::once(self).chain(self.commands.iter().flat_map(Self::family)).collect()
    }

    /// Takes in every flag of `other` and of its subcommands, for when it cannot be known which of
    /// them a call reaches.
    pub fn absorb(&mut self, other: Interface) {
        self.open = self.open.or(other.open);
        self.abbreviates |= other.abbreviates;
        self.stops_at_operand |= other.stops_at_operand;
        self.flags.extend(other.flags);
        self.tolerated.extend(other.tolerated);
        other.commands.into_iter().for_each(|command| self.absorb(command));
    }

    /// Points every place at this one, for an interface that was read from no file.
    pub fn relocate(&mut self, place: Option<&Span>) {
        self.place = place.cloned();
        self.flags.iter_mut().for_each(|flag| flag.place = None);
        self.commands.iter_mut().for_each(|command| command.relocate(place));
    }

    /// The same flags, with no subcommands to tell them apart.
    pub fn flattened(self) -> Self {
        let mut flat = Self { names: self.names.clone(), ..Self::default() };
        (flat.place, flat.inherits) = (self.place.clone(), self.inherits);
        flat.absorb(self);
        flat
    }
}

impl From<&clap::Command> for Interface {
    fn from(command: &clap::Command) -> Self {
        let mut built = command.clone();
        // This hands global flags down, and adds those for help and version.
        built.build();
        from_built(&built)
    }
}

fn from_built(command: &clap::Command) -> Interface {
    let names = std::iter::once(command.get_name()).chain(command.get_all_aliases());
    let flags = command.get_arguments().filter(is_accepted_flag).map(from_clap_flag);
    let takes_anything = command.get_positionals().any(clap::Arg::is_allow_hyphen_values_set)
        || command.is_allow_external_subcommands_set();
    Interface {
        names: names.map(String::from).collect(),
        flags: flags.collect(),
        commands: command.get_subcommands().map(from_built).collect(),
        open: takes_anything.then_some("it takes any argument"),
        only_commands: command.has_subcommands() && command.get_positionals().next().is_none(),
        ..Interface::default()
    }
}

/// Some flags are declared only so that the refusal can say why.
fn is_accepted_flag(arg: &&clap::Arg) -> bool {
    !arg.is_positional() && arg.get_help_heading() != Some("Refused")
}

fn from_clap_flag(arg: &clap::Arg) -> Flag {
    let longs = arg.get_long().into_iter().chain(arg.get_all_aliases().unwrap_or_default());
    let shorts = arg.get_short().map(|letter| format!("-{letter}"));
    let arity = match arg.get_num_args().map(|range| (range.min_values(), range.max_values())) {
        None | Some((0, 0)) => Arity::Zero,
        Some((1, 1)) => Arity::One,
        Some(_) => Arity::Unknown,
    };
    let names = longs.map(|name| format!("--{name}")).chain(shorts).collect();
    Flag { hidden: arg.is_hide_set(), ..Flag::new(names, arity, None) }
}

/// The flag that a word starts with: `--out` of `--out=x`, `-j` of `-j4`. Numbers, rules of dashes
/// and placeholders such as `--<name>` are none.
pub fn flag_name(word: &str) -> Option<&str> {
    let stem = word.strip_prefix("--").or_else(|| word.strip_prefix('-'))?;
    let is_long = word.starts_with("--");
    let in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    let rest = stem.trim_start_matches(in_name);
    let name = word.strip_suffix(rest)?.trim_end_matches('.');
    let starts_well =
        stem.starts_with(|c: char| c.is_ascii_alphabetic() || is_long && c.is_ascii_digit());
    let goes_on = rest.starts_with(|c: char| c.is_alphabetic() || matches!(c, '*' | '{' | '$'));
    (starts_well && !name.ends_with('-') && !goes_on).then_some(name)
}
