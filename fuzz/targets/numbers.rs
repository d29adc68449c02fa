#![no_main]

libfuzzer_sys::fuzz_target!(|bytes| mishear::fuzz::numbers(bytes));
