%define BESIDE 1
%macro CALL_LOG 0
    call log
%endmacro
