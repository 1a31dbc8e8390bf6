//! `link_into`.

use rasm::{Code, LinkError, x86};

fn link(code: Code, base: u64, external: u64) -> Result<Vec<u8>, LinkError> {
    let mut buffer = [0xAA; 64];
    let length = code.link_into(&mut buffer, base, |name| (name == "target").then_some(external))?;
    assert!(buffer[length..].iter().all(|&byte| byte == 0xAA), "only the code is written");
    Ok(buffer[..length].to_vec())
}

#[test]
fn fields_of_every_width_are_absolute_or_relative() {
    let absolute = x86! { extern target; db target; dw target; dd target; dq target + 1 };
    assert_eq!(link(absolute, 0x10, 0x42).unwrap(), [0x42, 0x42, 0, 0x42, 0, 0, 0, 0x43, 0, 0, 0, 0, 0, 0, 0]);
    let relative = x86! { extern target; db target - $; dw target - $; dd target - $; dq target - $ };
    assert_eq!(link(relative, 0x10, 0x17).unwrap(), [7, 6, 0, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
}

#[test]
fn a_field_takes_exactly_its_range() {
    let fits = |code, base, target| link(code, base, target).is_ok();
    let short = x86! { extern target; jmp short target };
    assert_eq!([0x81, 0x82, 0x181, 0x182].map(|target| fits(short, 0x100, target)), [false, true, true, false]);
    let word = x86! { extern target; dw target };
    assert_eq!([0xFFFF, 0x1_0000].map(|target| fits(word, 0, target)), [true, false]);

    let targets = [0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF_8000_0000];
    let (zero_extended, sign_extended) = (x86! { extern target; mov eax, target }, x86! { extern target; push target });
    assert_eq!(targets.map(|target| fits(zero_extended, 0, target)), [true, true, false]);
    assert_eq!(targets.map(|target| fits(sign_extended, 0, target)), [true, false, true]);
}

#[test]
fn a_near_branch_wraps_around_except_in_64_bit_code() {
    assert_eq!(link(x86! { bits 16; extern target; jmp target }, 0, 0xF003).unwrap(), [0xE9, 0, 0xF0]);
    assert_eq!(link(x86! { bits 32; extern target; jmp target }, 0, 0xC000_0005).unwrap(), [0xE9, 0, 0, 0, 0xC0]);
    assert!(link(x86! { extern target; jmp target }, 0, 0xC000_0005).is_err());
}

#[test]
fn a_misaligned_base_moves_the_sections_as_org_does() {
    let code = x86! { dw data, section..data.start; section .data align=4; data: db 1; section .bss; zeroed: resb 1 };
    assert_eq!(link(code, 0x8001, 0).unwrap(), [0x08, 0x80, 0x08, 0x80, 0, 0, 0, 1]);
    assert_eq!([code.address("data", 0x8001), code.address("zeroed", 0x8001)], [Some(0x8008), Some(0x800C)]);
}

#[test]
fn code_with_an_origin_links_only_there() {
    let code = x86! { bits 16; org 0x7C00; extern target; nop; section .moved vstart=0x600; moved: jmp target };
    assert_eq!(link(code, 0x7C00, 0x613).unwrap(), [0x90, 0, 0, 0, 0xE9, 0x10, 0]);
    assert_eq!(code.address("moved", 0x7C00), Some(0x600));
    let message = link(code, 0x8000, 0).unwrap_err().to_string();
    assert_eq!(message, "the code was assembled for the address 0x7c00 and cannot move");
}

#[test]
fn errors_name_the_symbol_and_the_line() {
    let line = line!();
    let unknown = x86! { extern missing; call missing };
    let too_far = x86! { bits 16; nop; text: mov si, text + 1 };
    assert_eq!(
        [unknown, too_far].map(|code| link(code, 0x1_0000, 0).unwrap_err().to_string()),
        [
            format!("{}:{}: no address was given for `missing`", file!(), line + 1),
            format!("{}:{}: `text` is out of reach of its 16-bit field", file!(), line + 2),
        ]
    );
}

#[test]
fn a_short_buffer_is_refused_with_the_length_needed() {
    let result = x86! { times 3 nop }.link_into(&mut [0; 2], 0, |_| None);
    assert!(matches!(result, Err(LinkError::BufferTooSmall { needed: 3, .. })));
}
