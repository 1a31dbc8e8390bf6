global triple
triple:
    lea eax, [rcx * 3]
    ret
