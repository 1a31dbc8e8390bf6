type Alias = u64;

rasm::x86_fn! {
    unsafe extern "sysv64" fn unknown_type(value: Alias) { mov rax, value; ret }
    unsafe extern "sysv64" fn after_unknown_type(first: Alias, second: u64) { mov rax, second; ret }
    unsafe extern "sysv64" fn unknown_result(value: u64) -> Alias { mov rax, value; ret }
    unsafe extern "Rust" fn unknown_convention(value: u64) { mov rax, value; ret }
}

macro_rules! with_second {
    ($second:ident) => {
        rasm::x86_fn! { unsafe extern "sysv64" fn twice(value: u64, $second: u64) { mov rax, value; ret } }
    };
}
with_second!(value);

fn main() {}
