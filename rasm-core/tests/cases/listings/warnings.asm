%macro loud 1
    %warning given %1
    mov al, %1
%endmacro
%macro quiet 1.nolist
    db 1, %1
%endmacro

orphan
here: loud 300
    quiet 301
    db later + 300, "a string that takes three rows"
%rep 2
    db later + 301
%endrep
%rep -1
%endrep
[list -]
    db later + 302
[list +]
later equ 1
