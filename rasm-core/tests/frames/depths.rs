//! The depth of the stack, by which `x86_fn!` finds the parameters there.

use rasm_core::embed::{Container, Convention, DEPTH, Embedding, Function, Linker, SourceKind};
use rasm_core::{FileSystem, Format, Options, assemble};

/// The depth at `?` in a 32-bit function, or `None` if to ask for it is an error.
fn depth(source: &str) -> Option<i32> {
    let linker = Linker { container: Container::Elf, is_64_bit: false, pointer_size: 4, scope: SourceKind::Function };
    let function = Function { name: "f".into(), convention: Some(Convention::I386), never_returns: false };
    let mut options = Options::new(Format::Bin);
    options.embed(Embedding { operands: Vec::new(), linker: Some(linker) }).function(function).stack_depths(Vec::new());
    let source = source.replace('|', "\n").replace('?', &format!("mov eax, [esp + 4 + {DEPTH}]"));
    let assembly = assemble("test.asm", source, options.before("bits 32").before("extern g"), &FileSystem);
    match (assembly.stack_depths().map(Vec::as_slice), assembly.diagnostics()) {
        (Some(&[(_, depth)]), []) => Some(depth),
        (_, [only]) if only.message().contains("the depth of the stack is unknown") => None,
        other => panic!("{other:?}"),
    }
}

#[test]
fn after_a_32_bit_call_the_depth_counts_only_if_an_exit_bears_it_out() {
    assert_eq!(depth("push 1|?|call g|ud2"), Some(4));
    assert_eq!(depth("push 1|call g|?|pop ecx|ret"), Some(4));
    assert_eq!(depth("push 1|call g|pop ecx|?|jmp g"), Some(0));
    assert_eq!(depth("push 1|call .known|?|ud2|.known: ret 4"), Some(0));
    for unproved in [
        "push 1|call g|?|ret",
        "push 1|call g|?|ud2",
        "push 1|call g|?|jmp g",
        "push 1|call g|jz .end|pop ecx|?|ud2|.end: ud2",
        "enter 0, 0|push 1|call g|?|leave|ret",
        "push esi|mov esi, esp|push 1|call g|?|mov esp, esi|pop esi|ret",
    ] {
        assert_eq!(depth(unproved), None, "{unproved}");
    }
}
