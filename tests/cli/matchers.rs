//! Matchers and `if` rules.
