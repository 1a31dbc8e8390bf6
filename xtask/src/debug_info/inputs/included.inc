; The lines of a second file.

    inc eax
