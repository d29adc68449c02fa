#![no_main]

libfuzzer_sys::fuzz_target!(|bytes| mishear::fuzz::coordinates(bytes));
