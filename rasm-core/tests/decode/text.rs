//! The text of instructions. Each is decoded at 0x100.

use rasm_core::{Mode, decode};

fn check(mode: Mode, table: &str) {
    for (hex, text) in table.lines().filter_map(|line| line.trim().split_once(' ')) {
        let bytes = crate::bytes(hex);
        let instruction = decode(&bytes, mode, 0x100).expect(hex);
        assert_eq!((instruction.to_string().as_str(), instruction.length()), (text.trim(), bytes.len()), "{hex}");
    }
}

/// Recorded from ndisasm 2.16.03.
#[test]
fn lines_are_ndisasms() {
    check(Mode::Bits16, include_str!("ndisasm-16.txt"));
    check(Mode::Bits32, include_str!("ndisasm-32.txt"));
    check(Mode::Bits64, include_str!("ndisasm-64.txt"));
}

#[test]
fn what_ndisasm_misreads_is_read_right() {
    check(Mode::Bits16, "825480bf adc byte [si-0x80],0xbf \n 0fff6690 ud0 sp,word [bp-0x70]");
    check(Mode::Bits32, "c4c17858c1 vaddps xmm0,xmm0,xmm1 \n c4e1f96ec0 vmovd xmm0,eax");
    check(
        Mode::Bits64,
        "c4c25d90149f         vpgatherdd ymm2,dword [r15+ymm3*4],ymm4
         62e27d287ac6         vpbroadcastb ymm16,si
         62f17c7858c1         vaddps zmm0,zmm0,zmm1,{rz-sae}
         62f67d089cc1         vfnmadd132ph xmm0,xmm0,xmm1
         49c7c221000000       mov r10,dword 0x21
         48b80100000000000000 mov rax,strict qword 0x1
         8d044500000000       lea eax,[nosplit rax*2+0x0]
         678b05f0ffffff       a32 mov eax,[rel 0xf7]
         f34190               rep xchg eax,r8d
         63c1                 movsxd eax,ecx
         0f94c8               setz al
         0f2000               mov rax,cr0",
    );
}

/// The bytes follow Intel's manuals of APX and AVX10.2.
#[test]
fn later_extensions_decode() {
    check(
        Mode::Bits64,
        "d558034108             add r16,[r17+0x8]
         d5bb58040c             o64 addps xmm0,oword [r28+r25]
         d51850                 pushp r16
         d500a11122334455667788 jmpabs 0x8877665544332211
         62f4641829fe           sub ebx,esi,edi
         62f4fc0cffc0           {nf} inc rax
         62f47f1844c0           {zu} setz al
         62f44c0439d8           ccmpz {dfv=of,cf} eax,ebx
         62f47c18fff3           push2 rax,rbx
         62f9784858440801       vaddps zmm0,zmm0,zword [r16+r17+0x40]
         62f47c0cd1f0           {nf} sal eax,1
         62f4e418d3f0           sal rbx,rax,cl
         62f47f1844f0           {zu} setz al
         62f17e087e4001         vmovd xmm0,dword [rax+0x4]
         62f17d08d6c1           vmovd xmm1,xmm0
         62f57e086e4001         vmovw xmm0,word [rax+0x2]
         62f57e087e4001         vmovw word [rax+0x2],xmm0
         62f57d4858c1           vaddbf16 zmm0,zmm0,zmm1
         62f37d1852c101         vminmaxps zmm0,zmm0,zmm1,{sae},byte 0x1",
    );
}
