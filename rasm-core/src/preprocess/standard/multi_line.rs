//! The standard multi-line macros. They ignore case, and most only put brackets around a directive.

/// What follows the name in the `%imacro` line of the standard macro with this lower-case name, and its body.
pub(super) fn definition(name: &[u8]) -> Option<(&'static str, &'static str)> {
    Some(match name {
        b"bits" | b"cpu" | b"default" => ("1+", "[%?? %1]"),
        b"use16" => ("0", "[bits 16]"),
        b"use32" => ("0", "[bits 32]"),
        b"use64" => ("0", "[bits 64]"),
        b"userel" => ("0", "[default rel]"),
        b"useabs" => ("0", "[default abs]"),
        b"usebnd" => ("0", "[default bnd]"),
        b"usenobnd" => ("0", "[default nobnd]"),
        b"section" | b"segment" | b"absolute" => ("1+", SECTION),
        b"global" | b"static" | b"extern" | b"required" | b"common" => ("1-*", FOR_EACH_SYMBOL),
        b"float" => ("1-*", FLOAT),
        b"incbin" => ("1-2+ 0", INCBIN),
        b"sectalign" => ("1+", SECTALIGN),
        b"align" => ("1-2+ nop", ALIGN),
        b"alignb" => ("1-2+", ALIGNB),
        b"struc" => ("1-2 0", STRUC),
        b"endstruc" => ("0", ENDSTRUC),
        b"istruc" => ("1", ISTRUC),
        b"at" => ("1-2+", AT),
        b"iend" => ("0", IEND),
        _ => return None,
    })
}

const SECTION: &str = "\
%define __?SECT?__ [%?? %1]
__?SECT?__";

const FOR_EACH_SYMBOL: &str = "\
%rep %0
[%?? %1]
%rotate 1
%endrep";

const FLOAT: &str = "\
%rep %0
[float %1]
%if %findi(%1, daz, nodaz)
    %xdefine __?FLOAT_DAZ?__ %sel(%findi(%1, daz, nodaz), daz, nodaz)
%elifidni %1, default
    %define __?FLOAT_DAZ?__ nodaz
    %define __?FLOAT_ROUND?__ near
%elif %findi(%1, near, up, down, zero)
    %xdefine __?FLOAT_ROUND?__ %sel(%findi(%1, near, up, down, zero), near, up, down, zero)
%endif
%rotate 1
%endrep";

/// The file is a dependency even when nothing is assembled.
const INCBIN: &str = "\
%push
%ifstr %1
    %depend %pathsearch(%1)
%endif
%pop
incbin %1, %2";

const SECTALIGN: &str = "\
%ifidni %1, off
    %define __?SECTALIGN_ALIGN_UPDATES_SECTION?__ 0
%elifidni %1, on
    %define __?SECTALIGN_ALIGN_UPDATES_SECTION?__ 1
%else
[sectalign %1]
%endif";

const ALIGN: &str = "\
%if __?SECTALIGN_ALIGN_UPDATES_SECTION?__
sectalign %1
%endif
times ((%1) - ($-$$) % (%1)) % (%1) %2";

/// Padding among code is zeroed, which is no cause for a warning here.
const ALIGNB: &str = "\
%if __?SECTALIGN_ALIGN_UPDATES_SECTION?__
sectalign %1
%endif
%ifempty %2
[warning push]
[warning -zeroing]
resb ((%1) - ($-$$) % (%1)) % (%1)
[warning pop]
%else
times ((%1) - ($-$$) % (%1)) % (%1) %2
%endif";

const STRUC: &str = "\
%push
%define %$strucname %1
[absolute %2]
%1:";

const ENDSTRUC: &str = "\
%{$strucname}_size equ $ - %$strucname
%pop
__?SECT?__";

const ISTRUC: &str = "\
%push
%define %$strucname %1
%$strucstart:";

/// A field that starts with a point is the structure's, whichever label came last.
const AT: &str = "\
%ifidn %substr(%str(%1), 1, 1), '.'
times (%{$strucname}%1 - %$strucname) - ($ - %$strucstart) db 0
%else
times (%1 - %$strucname) - ($ - %$strucstart) db 0
%endif
%2";

const IEND: &str = "\
times %{$strucname}_size - ($ - %$strucstart) db 0
%pop";
