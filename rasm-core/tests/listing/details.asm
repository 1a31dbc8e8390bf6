%pragma list options +sme
%define a 1
%idefine b(x, y) x + y
%defalias c a
%push ctx
%assign %$d 2
%pop
%macro m 1-2 5
    db %1, %2
%endmacro
m b(a, \
    2)
there m c, 3
