//! The `rasm` command: assembles one file, and takes NASM's flags.

#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]

mod error;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;
mod interruption;
mod invocation;
mod makefile;
mod messages;
mod output;
mod source;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod start;

use std::mem::ManuallyDrop;
use std::path::Path;
use std::process::ExitCode;

use rasm_core::{Assembly, FileSystem, Limit};

use crate::error::Error;
use crate::invocation::{Invocation, Task};
use crate::messages::Messages;
use crate::output::{Destination, Outputs};

/// Build systems look for NASM's name and version at the start of this line.
const VERSION: &str = concat!("NASM version 2.16.03 compatible (rasm ", env!("CARGO_PKG_VERSION"), ")\n");
const HELP: &str = include_str!("help.txt");

fn main() -> ExitCode {
    let mut messages = Messages::default();
    if let Err(error) = run(&mut messages) {
        messages.error(&error);
    }
    messages.finish()
}

fn run(messages: &mut Messages) -> Result<(), Error> {
    let invocation = Invocation::from_environment(messages)?;
    match invocation.task {
        Task::Help => return Destination::Stdout.write(HELP.as_bytes()),
        Task::Version => return Destination::Stdout.write(VERSION.as_bytes()),
        Task::Assemble | Task::Preprocess | Task::ListDependencies => {}
    }
    let input = invocation.input()?;
    let source = source::read(input, invocation.options.limit_value(Limit::Bytes))?;
    // The process ends sooner than its memory could be freed piece by piece.
    let assembly = ManuallyDrop::new(match invocation.task {
        Task::Assemble => rasm_core::assemble_and_leak(input, source, &invocation.options, &FileSystem),
        _ => rasm_core::preprocess(input, &*source, &invocation.options, &FileSystem),
    });
    messages.diagnostics(assembly.diagnostics());

    let inputs: Vec<&Path> = [input].into_iter().chain(assembly.files_read().iter().map(AsRef::as_ref)).collect();
    messages.redirect_if(|destination| destination.check_against(&inputs))?;
    write_results(&invocation, &assembly, &inputs, messages)
}

fn write_results(
    invocation: &Invocation,
    assembly: &Assembly,
    inputs: &[&Path],
    messages: &mut Messages,
) -> Result<(), Error> {
    let mut outputs = Outputs::new(inputs);
    // A listing helps most when there are errors.
    if let (Some(path), Task::Assemble) = (&invocation.listing, invocation.task) {
        outputs.add_listing(Destination::File(path.clone()), assembly)?;
    }
    if let Some(output) = assembly.output() {
        let path = invocation.output_path(messages)?;
        if let Some(destination) = invocation.dependency_destination()? {
            outputs.add(destination, invocation.rule.text(&path, inputs)?)?;
        }
        if let Some((name, map)) = assembly.map() {
            outputs.add(Destination::of_map(name), map)?;
        }
        match invocation.task {
            Task::ListDependencies => {}
            Task::Preprocess if invocation.output.is_none() => outputs.add(Destination::Stdout, output)?,
            _ => outputs.add(Destination::File(path), output)?,
        }
    }
    messages.redirect_if(|destination| outputs.check_unused(destination))?;
    outputs.write()
}
