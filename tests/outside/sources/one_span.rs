//! Compares tokens that all have one span with the same text as a string.

fn main() {
    let (tokens, string) = parser::both_ways!(
        "%macro emit 1; %push; %assign %$n %1; %%here: db %$n, 7 % 4, $ - $$; jmp %%here; %pop; %endmacro;
        %define double(x) x * 2;
        main: emit double(3); .next: jmp .next; jmp short .next; jmp main.next; ..@far: dq 1.5, ..@far;
        vaddps zmm0{k1}{z}, zmm1, zmm2, {rn-sae}; vaddps zmm0, zmm1, [rax + 4]{1to16};
        section .data; db 1 << 2"
    );
    assert_eq!(tokens, string);
}
