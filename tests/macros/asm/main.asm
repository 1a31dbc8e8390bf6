%include "beside.inc"
%include "tests/macros/asm/from_root.inc"
extern log
    db BESIDE, FROM_ROOT, VALUE
    call log
    CALL_LOG
