//! Calls that come from a `macro_rules!`, where a token's position is that of the argument.

use rasm::x86;

#[test]
#[rustfmt::skip]
fn arguments_take_the_place_of_their_holes() {
    macro_rules! program {
        ($operation:ident, $register:tt, $value:literal, $last:ident) => {
            x86! {
                $operation $register, $value
                $last
                push $register
                ret
            }
        };
    }
    let expected = x86! { mov rax, 5; nop; push rax; ret };
    assert_eq!(program!(mov, rax, 5, nop), expected);
    assert_eq!(
        program!(
            mov,
            rax,
            5,
            nop
        ),
        expected
    );
}

#[test]
#[rustfmt::skip]
fn repetitions_repeat_statements_or_operands() {
    macro_rules! program {
        ($($register:ident)*; $($byte:expr),*; $($extra:tt)*) => {
            x86! {
                $(push $register;)*
                $(
                    pop $register
                )*
                db $($byte),*
                nop $($extra)*
                ret
            }
        };
    }
    let code = program!(
        rax
        rbx;
        1,
        2;
    );
    assert_eq!(code, x86! { push rax; push rbx; pop rax; pop rbx; db 1, 2; nop; ret });
}

#[test]
#[rustfmt::skip]
fn a_line_break_may_end_a_repetition() {
    macro_rules! program {
        ($($operation:ident $register:ident),*; $($byte:literal)*) => {
            x86! {
                $(push $register
                )* $($operation rcx
                )* db 0 $(, $byte
                )* ret
            }
        };
    }
    assert_eq!(program!(inc rax, dec rbx; 1 2), x86! { push rax; push rbx; inc rcx; dec rcx; db 0, 1, 2; ret });
}

#[test]
fn forwarded_tokens_keep_their_lines() {
    macro_rules! framed {
        ($($body:tt)*) => {
            x86! {
                push rbp
                $($body)*
                pop rbp
            }
        };
    }
    macro_rules! outer {
        ($register:ident) => {
            framed! {
                push $register
                inc $register; nop
            }
        };
    }
    let direct = framed! {
        .again: times 2 db $ - $$
        jmp .again
    };
    assert_eq!(direct, x86! { push rbp; .again: times 2 db $ - $$; jmp .again; pop rbp });
    assert_eq!(outer!(rax), x86! { push rbp; push rax; inc rax; nop; pop rbp });
}

#[test]
fn an_argument_joins_what_touches_its_hole() {
    macro_rules! program {
        ($name:ident) => {
            x86! { %macro spin 0; %%$name: jmp %%$name; %endmacro; spin; $name: nop; .$name: jmp $name.$name }
        };
    }
    assert_eq!(program!(wait_here), x86! { jmp $; wait_here: nop; .wait_here: jmp $ });
}

#[test]
fn an_expression_keeps_its_precedence() {
    macro_rules! triple {
        ($value:expr, $float:expr) => {
            x86! { db $value * 3, const($value * 3); dd $float }
        };
    }
    assert_eq!(triple!(1 + 1, -2.0).bytes(), [6, 6, 0, 0, 0, 0xC0]);
}

#[test]
fn fragments_stay_whole_at_any_depth_of_a_constant() {
    const fn same(value: u8) -> u8 {
        value
    }
    macro_rules! program {
        ($value:expr, $type:ty, $function:path) => {
            x86! {
                db const($function($value * 3)), const(($value * 3) as $type), const(<$type>::MAX - $value)
                db const(size_of::<$type>()), const(1 + ($value * 3)), const($value)
            }
        };
    }
    assert_eq!(program!(1 + 1, u8, same).bytes(), [6, 6, 253, 1, 7, 2]);
    assert_eq!(program!(same(1) + 1, u8, same).bytes(), [6, 6, 253, 1, 7, 2]);
}

#[test]
fn a_string_and_its_operands_can_be_arguments() {
    macro_rules! program {
        ($text:expr, $name:ident, $value:expr) => {
            x86!($text, $name = const $value)
        };
    }
    assert_eq!(program!("db 0Eh, N", N, 1 + 1).bytes(), [0x0E, 2]);
}

#[test]
#[rustfmt::skip]
fn a_call_may_be_nothing_but_holes() {
    macro_rules! program {
        ($first:ident, $second:ident, $operand:ident) => {
            x86! {
                $first
                $second $operand
            }
        };
    }
    macro_rules! pushed {
        ($register:ident) => { x86! { push $register } };
    }
    assert_eq!(program!(nop, push,
        rax), x86! { nop; push rax });
    assert_eq!(pushed!(rax), x86! { push rax });
}
