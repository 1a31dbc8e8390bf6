; The dot product of two vectors of eight 16-bit integers, in SSE2.

; Names start with an underscore on macOS. `Build::platform_underscore` does this from the build script.
%pragma macho gprefix _

section .text

; extern "sysv64" fn dot(a: &[i16; 8], b: &[i16; 8]) -> i32
global dot
dot:
    movdqu  xmm0, [rdi]
    movdqu  xmm1, [rsi]
    pmaddwd xmm0, xmm1              ; four sums of two products
%assign lanes 2
%rep 2
    movdqa  xmm1, xmm0
    psrldq  xmm1, lanes * 4
    paddd   xmm0, xmm1              ; fold the upper lanes onto the lower
%assign lanes lanes / 2
%endrep
    movd    eax, xmm0
    ret
