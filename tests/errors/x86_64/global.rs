use rasm::x86_global;

x86_global! { org 0x7C00 }
x86_global! { section .boot vstart=0x7C00 }
x86_global! { section .strings merge }
x86_global! { section .table write; section .table nowrite }
x86_global! { extern other; global alias; alias equ other + 1 }
x86_global! { global sized:data here; here:; sized: }

fn main() {}
