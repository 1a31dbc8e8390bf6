//! The format of the test cases.
