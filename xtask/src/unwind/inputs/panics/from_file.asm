global from_file
from_file:
    push rbx
    mov rbx, rsp
    and rsp, -64
.inner_label:
    call rdi
    mov rsp, rbx
    pop rbx
    ret
