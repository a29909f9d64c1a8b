//! The standard streams. WebAssembly has none, so there `run-wasm.js` lends its own.

pub use platform::{read, report, write};

#[cfg(not(target_family = "wasm"))]
mod platform {
    use std::io::{self, Read, Write};

    pub fn read() -> Vec<u8> {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).expect("standard input can be read");
        bytes
    }

    pub fn write(bytes: &[u8]) {
        io::stdout().write_all(bytes).expect("standard output can be written");
    }

    pub fn report(line: &str) {
        eprintln!("{line}");
    }
}

#[cfg(target_family = "wasm")]
#[allow(unsafe_code, reason = "it calls the host")]
mod platform {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        /// Returns -1 at the end.
        safe fn read_byte() -> i32;
        /// Only reads, and only within the module's memory.
        safe fn write_bytes(stream: u32, start: *const u8, len: usize);
    }

    /// From here on, a panic says why.
    pub fn read() -> Vec<u8> {
        std::panic::set_hook(Box::new(|panic| report(&panic.to_string())));
        std::iter::from_fn(|| u8::try_from(read_byte()).ok()).collect()
    }

    pub fn write(bytes: &[u8]) {
        write_bytes(1, bytes.as_ptr(), bytes.len());
    }

    pub fn report(line: &str) {
        let line = format!("{line}\n");
        write_bytes(2, line.as_ptr(), line.len());
    }
}
