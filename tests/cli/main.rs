//! Tests of the program from outside. Each has a scratch home and project, and a cleared environment.

mod bad_input;
mod dialects;
mod examples;
mod fold;
mod generated;
mod host;
mod install;
mod list;
mod payload;
mod processes;
mod sandbox;
mod soak;
mod sources;
mod stored;
mod support;
mod test;
mod tool;
mod translation;
mod trust;
mod validate;
