//! Holds the analysis of frames to linear time, on the shapes of source that could make it quadratic.

use anyhow::{Result, ensure};

use super::suites::with_flags;
use crate::compare::corpus::Job;
use crate::tools;

const SMALL: usize = 5_000;
/// Ten times the source may take this many times as long.
const MOST_GROWTH: f64 = 16.0;

/// What opens a source, the part that is repeated with its number for `#` and the next for `@`, and what closes it.
const SHAPES: &[(&str, [&str; 3])] = &[
    ("functions", ["", "global f#|f#: push rbx|mov ebx, edi|call g|pop rbx|ret", ""]),
    ("branches", ["global f|f: push rbx", "test edi, #|jz .a#|push rax|call g|pop rax|.a#:", "pop rbx|ret"]),
    ("loops", ["global f|f: push rbx", ".a#: add ebx, 1|jc .a@|jnz .a#", ".a#: pop rbx|ret"]),
    ("jumps backwards", ["global f|f: push rbx|jmp .end|.a0: pop rbx|ret", ".a@: mov ebx, #|jmp .a#", ".end: jmp .a#"]),
    ("tail calls", ["", "global f#|f#: add eax, 1|jmp f@", "f#: ret"]),
    ("nested calls", ["global f0", "f#: push rbx|call f@|pop rbx|ret", "f#: ret"]),
    (
        "a jump table",
        [
            "global f|f: push rbx|jmp [t + rdi * 8]|section .data|t:",
            "section .data|dq case#|section .text|case#: pop rbx|ret",
            "",
        ],
    ),
];

pub fn check() -> Result<()> {
    let (rasm, folder) = (tools::rasm()?, tools::work_folder("unwind")?);
    for format in ["elf64", "win64"] {
        let job = Job {
            group: String::new(),
            folder: folder.clone(),
            flags: vec![format!("-f{format}")],
            source: "growth.asm".into(),
        };
        for (name, [head, part, tail]) in SHAPES {
            let seconds = |count: usize| {
                let number = |text: &str, index: usize| {
                    text.replace('#', &index.to_string()).replace('@', &(index + 1).to_string())
                };
                let parts: Vec<String> = (0..count).map(|index| number(part, index)).collect();
                let source = format!("extern g|{head}|{}|{}|", parts.join("|"), number(tail, count)).replace('|', "\n");
                std::fs::write(folder.join(&job.source), source)?;
                let job = with_flags(&job, &["--unwind", "-w+unwind"]);
                let (first, second) = (job.assemble(&rasm)?.0, job.assemble(&rasm)?.0);
                ensure!(first.succeeded() && first.messages.is_empty(), "{name}: {}", first.messages);
                Ok(first.seconds.min(second.seconds))
            };
            let (small, large) = (seconds(SMALL)?, seconds(10 * SMALL)?);
            println!("{format}, {name}: {small:.3} s, and {large:.3} s at ten times the size");
            ensure!(large < MOST_GROWTH * small, "that is not linear");
        }
    }
    Ok(())
}
