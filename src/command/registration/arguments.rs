//! Reads a registration's arguments as `fire` itself would.

use clap::{Args, FromArgMatches};

use crate::command::fire::FireArgs;
use crate::command::fire::host::first_line;

/// `call` has the program and its arguments. An error says what is wrong with them.
pub fn parse_arguments(call: &[String]) -> Result<&'static FireArgs, String> {
    let from_fire = call.iter().skip_while(|word| *word != "fire");
    let matches = FireArgs::augment_args(clap::Command::new("fire")).try_get_matches_from(from_fire);
    let fire = matches.and_then(|matches| FireArgs::from_arg_matches(&matches)).map_err(|usage| first_line(&usage))?;
    // A request borrows from the arguments, and the command is about to end.
    Ok(Box::leak(Box::new(fire)))
}
