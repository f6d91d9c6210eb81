//! Commands that set up and try agents.

use super::{Exit, Fatal};

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Result<Exit, Fatal> {
        match self {}
    }
}
