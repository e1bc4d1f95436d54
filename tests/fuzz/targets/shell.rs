#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    hookrun::fuzz::shell(text);
    hookrun::fuzz::rule(text);
});
