//! Turns an instruction whose operands have values into machine code.
