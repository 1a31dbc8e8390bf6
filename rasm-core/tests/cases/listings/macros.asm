; No standard macro is called here, since their lines are rasm's own.
%macro pair 1-2 7
    db %1, %2                           ; the comment is dropped
    %define latest %1
%endmacro
%macro quiet 0.nolist
    db 9
    pair 5
%endmacro
%macro named 0
%00: db 1
%endmacro

first: pair 1
    second pair 2, {3, 4}
third: quiet
fourth: named

%rep 2
    db 1
    %exitrep
    db 2
%endrep
%rep .nolist 2
    db 4
%endrep

%idefine Sum(=a, &b, c+) a  +  c
%assign negative 3 - 4
%defstr words two  words
%defalias other negative
%push inner
%define %$local 1
%pop
    times 20 db  Sum(1, x, 2)
[list -]
%define unseen 1
    pair 6
[list +]
    times 16 nop
