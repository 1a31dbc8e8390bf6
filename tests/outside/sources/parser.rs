//! A macro that parses its assembly from a string, which gives every token the span of the call.

use proc_macro::TokenStream;

#[proc_macro]
pub fn both_ways(string: TokenStream) -> TokenStream {
    let text = string.to_string().trim_matches('"').to_owned();
    format!("(rasm::x86! {{ {text} }}, rasm::x86!({:?}))", text.replace('\n', " ").replace(';', "\n")).parse().unwrap()
}
