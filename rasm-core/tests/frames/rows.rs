//! The rules at each instruction, as gimli reads them from `.eh_frame`.
//!
//! A comment says what holds before its line's instruction: the caller's stack pointer, and where the registers are that
//! are not in place. `stop` means that an unwinder must stop there.

use gimli::{
    BaseAddresses, CfaRule, CieOrFde, EhFrame, LittleEndian, RegisterRule, UnwindContext, UnwindSection, X86, X86_64,
};
use object::{File, Object, ObjectSection, ObjectSymbol};
use rasm_core::Format;

use crate::with_tables;

#[track_caller]
fn check(format: Format, source: &str) {
    let lines: Vec<&str> = source.split(['|', '\n']).collect();
    let mark = |(number, line): (usize, &&str)| match line.contains(';') {
        true => format!("..@{number}: {line}\n"),
        false => format!("{line}\n"),
    };
    let bytes = with_tables(&lines.iter().enumerate().map(mark).collect::<String>(), format);
    let file = File::parse(&*bytes).unwrap();
    for (number, line) in lines.iter().enumerate() {
        if let Some((_, expected)) = line.split_once(';') {
            let address = file.symbol_by_name(&format!("..@{number}")).unwrap().address();
            assert_eq!(rules_at(&file, address), expected.trim(), "at `{}`", line.trim());
        }
    }
}

fn rules_at(file: &File<'_>, address: u64) -> String {
    let section = file.section_by_name(".eh_frame").unwrap();
    let mut bytes = section.data().unwrap().to_vec();
    for (offset, relocation) in section.relocations() {
        let field: &mut [u8; 4] = bytes[offset as usize..].first_chunk_mut().unwrap();
        *field = (i32::from_le_bytes(*field) + relocation.addend() as i32 - offset as i32).to_le_bytes();
    }
    let (mut table, bases) = (EhFrame::new(&bytes, LittleEndian), BaseAddresses::default().set_eh_frame(0));
    let word = if file.is_64() { 8 } else { 4 };
    table.set_address_size(word);
    let name =
        |register| if file.is_64() { X86_64::register_name(register) } else { X86::register_name(register) }.unwrap();

    let mut entries = table.entries(&bases);
    while let Some(entry) = entries.next().unwrap() {
        let CieOrFde::Fde(entry) = entry else { continue };
        let (entry, mut context) = (entry.parse(EhFrame::cie_from_offset).unwrap(), UnwindContext::new());
        let Ok(row) = entry.unwind_info_for_address(&table, &bases, &mut context, address) else { continue };
        if row.register(entry.cie().return_address_register()) == RegisterRule::Undefined {
            break;
        }
        let mut words = vec![match row.cfa() {
            CfaRule::RegisterAndOffset { register, offset } => format!("{}+{offset}", name(*register)),
            CfaRule::Expression(_) => "computed".into(),
        }];
        let mut registers: Vec<_> = row.registers().collect();
        registers.sort_by_key(|entry| entry.0);
        words.extend(registers.into_iter().filter_map(|(register, rule)| match rule {
            RegisterRule::SameValue | RegisterRule::Undefined => None,
            RegisterRule::Offset(offset) if name(*register) == "RA" && *offset == -i64::from(word) => None,
            RegisterRule::Offset(offset) => Some(format!("{}@{offset}", name(*register))),
            RegisterRule::Register(other) => Some(format!("{}={}", name(*register), name(*other))),
            _ => Some(format!("{}@computed", name(*register))),
        }));
        return words.join(" ");
    }
    "stop".into()
}

#[test]
fn pushes_and_allocations_move_the_frame() {
    check(
        Format::Elf64,
        "push rbx      ; rsp+8
         mov ebx, 1    ; rsp+16 rbx@-16
         sub rsp, 32   ; rsp+16 rbx@-16
         call g        ; rsp+48 rbx@-16
         sub rsp, -32
         pop rbx       ; rsp+16 rbx@-16
         ret           ; rsp+8",
    );
}

#[test]
fn the_number_that_counts_is_the_encoded_one() {
    check(Format::Elf64, "add rsp, byte 0x80|nop ; rsp+136|add rsp, 128|ret");
    check(Format::Elf32, "add esp, 0xfffffff0|nop ; esp+20|add esp, 16|ret");
}

#[test]
fn a_frame_pointer_outlasts_an_unknown_depth() {
    check(
        Format::Elf64,
        "push rbp|mov rbp, rsp|sub rsp, rdi ; rbp+16 rbp@-16|call g ; rbp+16 rbp@-16|leave|ret ; rsp+8",
    );
    check(Format::Elf32, "enter 8, 0|sub esp, g|nop ; ebp+8 ebp@-8|leave|ret");
    check(Format::Elf64, "sub rsp, g|nop ; stop|add rsp, g|ret ; stop");
}

#[test]
fn the_code_before_a_loop_that_moves_the_stack_has_rules() {
    check(Format::Elf64, "sub rsp, 64|mov ecx, 4 ; rsp+72|.again:|add rsp, 16 ; stop|loop .again|ret ; stop");
}

#[test]
fn a_realigned_stack_is_found_through_the_old_pointer() {
    check(
        Format::Elf64,
        "mov rax, rsp
         and rsp, -32
         push rax      ; rax+8
         push rbx
         call g        ; computed rbx@computed
         mov ebx, 1
         pop rbx       ; computed rbx@computed
         pop rsp
         ret           ; rsp+8",
    );
}

#[test]
fn a_register_that_a_callee_may_change_holds_nothing_during_the_call() {
    check(Format::Elf64, "mov r10, rsp|and rsp, -32|call .h ; r10+8|mov rsp, r10|ret|.h: ret");
    check(Format::Elf64, "mov r10, rsp|and rsp, -32|call g ; stop|ud2");
    check(Format::Elf64, "extern g.part|mov r10, rsp|and rsp, -32|call g.part ; r10+8|mov rsp, r10|ret");
    check(
        Format::Elf64,
        "extern g.part|mov r10, rsp|and rsp, -32|call .h ; r10+8|mov rsp, r10|ret|.h: call g.part|ret",
    );
    check(Format::Elf64, "extern g.part|mov r10, rsp|and rsp, -32|call .h ; r10+8|mov rsp, r10|ret|.h: jmp g.part");
}

#[test]
fn a_saved_register_is_followed_or_else_stops_the_unwinder() {
    check(Format::Elf64, "mov r11, rbx|xor ebx, ebx|mov rbx, r11 ; rsp+8 rbx=r11|ret ; rsp+8");
    check(Format::Elf64, "mov [rsp - 8], rbx|xor ebx, ebx|mov rbx, [rsp - 8] ; rsp+8 rbx@-16|ret");
    check(Format::Elf64, "mov [rdi], rbx|xor ebx, ebx ; rsp+8|call g ; stop|mov rbx, [rax]|ret");
    check(Format::Elf64, "pop rcx|push rax|pop rax ; rsp+8 RA=rcx|jmp rcx");
}

#[test]
fn memory_goes_before_a_register_that_unseen_code_may_have_changed() {
    let mulx = "db 0xC4, 0xE2, 0xE3, 0xF6, 0xC0";
    check(Format::Elf64, &format!("push rbx|.again:|dec ecx ; rsp+16 rbx@-16|{mulx}|jnz .again|pop rbx|ret"));
    check(Format::Elf64, &format!("mov rax, rsp|and rsp, -32|push rax|.again:|dec ecx ; computed|{mulx}|jnz .again"));
    check(Format::Elf64, &format!("push rbp|lea rbp, [rsp - 64]|.again:|dec ecx ; rsp+16 rbp@-16|{mulx}|jnz .again"));
    check(Format::Elf32, "extern get_pc.bx|push ebx|call get_pc.bx ; esp+8 ebx@-8|pop ebx|ret");
    check(Format::Elf64, "push rbx|cpuid|mov rbx, [rsp]|rep stosq ; rsp+16|pop rax|ret");
}

#[test]
fn nothing_rests_on_a_depth_that_a_32_bit_callee_may_have_changed_unnoticed() {
    check(Format::Elf32, "push esi|mov esi, esp|push 1|call g|mov esp, esi ; esi+8 esi@-8|pop esi|ret");
    check(Format::Elf32, "push 1|call g ; esp+8|push 2 ; stop|call g ; stop|ud2");
    check(Format::Elf32, "enter 0, 0|push 1|call g|push 2|call g ; ebp+8 ebp@-8|ud2");
    check(Format::Elf32, "enter 0, 0|push 1|call g|push ebx|mov ebx, 1|pop ebx ; stop|leave|ret");
    check(Format::Elf32, "push 1|call g|push ebx|mov ebx, 1|pop ebx ; esp+12 ebx@-12|pop eax|ret");
}

#[test]
fn a_subroutine_may_save_a_register_for_its_caller() {
    check(Format::Elf64, "call .save|mov ebx, 1|pop rbx ; rsp+16 rbx@-16|ret|.save: pop rax|push rbx|push rax|ret");
}

#[test]
fn a_fence_leaves_the_return_address_alone() {
    check(Format::Elf64, "lock add dword [rsp], 0|ret ; rsp+8");
}

#[test]
fn a_table_leads_only_to_its_own_labels() {
    check(
        Format::Elf64,
        "test edi, edi|jz .deep
         lea rax, [.shallow_table]|jmp [rax + rsi * 8]
         .deep:|push rbx|lea rax, [.base]|movsxd rsi, [rax + rsi * 4 + .deep_table - .base]|add rax, rsi|jmp rax
         .base:|ud2
         .a:|ret       ; rsp+8
         .b:|pop rbx   ; rsp+16 rbx@-16
         ret
         section .data|.shallow_table: dq .a|.deep_table: dd .b - .base",
    );
}

#[test]
fn a_label_that_no_known_path_reaches_must_return_properly() {
    let hidden = "lea rax, [.a]|mov [rdi], rax|lea rax, [.b]|mov [rsi], rax";
    check(
        Format::Elf64,
        &format!("push rbx|{hidden}|jmp [rdx]|.a:|pop rbx ; rsp+16 rbx@-16|ret|.b:|call g ; stop|ud2"),
    );
    check(Format::Elf64, &format!("{hidden}|ret|.a:|push rax|pop rax ; rsp+16|ret|.b:|pop rax ; stop|ret"));
}

#[test]
fn shared_code_has_rules_only_where_its_functions_agree() {
    check(Format::Elf64, "push rbx|jmp h.tail|global h|h:|push rbx|mov ebx, 1|.tail:|pop rbx ; rsp+16 rbx@-16|ret");
    check(Format::Elf64, "sub rsp, 24|jmp h.tail|global h|h:|push rax ; rsp+8|.tail:|call g ; stop|ud2");
}

#[test]
fn a_call_that_never_returns_spoils_nothing_after_it() {
    check(Format::Elf64, "test edi, edi|jz .fine|push rax|call g ; rsp+16|.fine:|ret ; rsp+8");
    check(Format::Elf64, "push rax|call g ; rsp+16|align 16|global h|h:|ret ; rsp+8");
    check(Format::Elf64, "jz .a|push rax|call g|.a:|nop ; stop|jz .b|pop rax|.b:|ret");
    check(Format::Elf64, "push rax|lea rdi, [callback]|call g ; rsp+16|callback:|jmp g ; rsp+8");
    check(Format::Elf64, "push 0|lea rdi, [back]|call g ; rsp+16|back:|pop rax ; rsp+16|ret");
}

#[test]
fn a_global_label_inside_a_frame_is_no_function() {
    check(Format::Elf64, "push rax|call g|global back|back:|pop rax ; rsp+16|ret");
}

#[test]
fn what_does_not_return_to_a_caller_has_no_rules() {
    check(Format::Elf64, "push rax ; stop|pop rax|iretq|global h|h:|ret ; rsp+8");
    check(Format::Elf64, "ret ; rsp+8|global _start|_start:|call g ; stop|ud2");
    check(Format::Elf64, "ret|global _start|_start:|jmp main|global main|main:|hlt ; stop|jmp main");
    // Threads start like this, with the stack aligned and their work in saved registers.
    check(Format::Elf64, "call g ; stop|ud2");
    check(Format::Elf32, "push esi|call ebx ; stop|ud2");
    // The callee must have taken its argument, as `stdcall` does.
    check(Format::Elf32, "push eax|call g|nop ; stop|ret");
}

#[test]
fn bytes_among_the_code_stop_the_analysis_unless_they_do_nothing() {
    check(
        Format::Elf64,
        "db 0xF3, 0x0F, 0x1E, 0xFA|%use smartalign|push rax|align 16|pop rax ; rsp+16|rep|ret ; rsp+8",
    );
    check(Format::Elf64, "cld ; rsp+8|db 0x50|pop rax ; stop|ret");
}

#[test]
fn the_pragma_turns_a_stretch_off_and_marks_an_outermost_frame() {
    check(Format::Elf64, "push rax ; rsp+8|%pragma unwind off|call g ; stop|%pragma unwind on|pop rax ; rsp+16|ret");
    check(Format::Elf64, "jz .a ; rsp+8|%pragma unwind outermost|push rax ; stop|call g ; stop|ud2|.a:|ret ; rsp+8");
}
