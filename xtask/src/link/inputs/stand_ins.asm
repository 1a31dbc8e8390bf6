; What main.c defines, for the formats that have no C compiler here.
global twice, from_c

section .text
twice:  ret

section .data
from_c: dd 7
