//! Jumps of the listing's own, through which a branch reaches another module where only a mnemonic can.

use rasm_core::embed::Container;

use super::Listing;
use super::header::unique;

impl Listing<'_> {
    /// The label of a jump to `symbol`.
    pub(super) fn jump_to(&mut self, symbol: String) -> String {
        let index = self.jumps.iter().position(|known| *known == symbol).unwrap_or_else(|| {
            self.jumps.push(symbol);
            self.jumps.len() - 1
        });
        self.anchor(format_args!("jump{index}"))
    }

    /// The jumps lie in a section apart, where LLVM may pad them as it likes.
    pub(super) fn write_jumps(&mut self) {
        for (index, symbol) in std::mem::take(&mut self.jumps).into_iter().enumerate() {
            let (label, here) = (self.anchor(format_args!("jump{index}")), self.temporary(format_args!("here{index}")));
            self.line(match self.target.container {
                // A 32-bit PLT needs the GOT's address in ebx. This goes through the GOT, and changes no register or flag.
                Container::Elf => format!(
                    ".pushsection .text.jumps,\"ax\",@progbits,{}
                    {label}:
                    .cfi_startproc
                    pushl %eax; .cfi_adjust_cfa_offset 4
                    pushl %eax; .cfi_adjust_cfa_offset 4
                    calll {here}; .cfi_adjust_cfa_offset 4
                    {here}: popl %eax; .cfi_adjust_cfa_offset -4
                    {here}_next: leal _GLOBAL_OFFSET_TABLE_ + ({here}_next - {here})(%eax), %eax
                    movl {symbol}@GOT(%eax), %eax
                    movl %eax, 4(%esp)
                    popl %eax; .cfi_adjust_cfa_offset -4
                    retl
                    .cfi_endproc",
                    unique(),
                ),
                Container::Coff | Container::MachO => {
                    format!(".pushsection __TEXT,__rasm_jumps,regular,pure_instructions\n{label}: jmp {symbol}")
                }
            });
            self.line(".popsection");
        }
    }
}
