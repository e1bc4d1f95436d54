#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| hookrun::fuzz::regex(text));
