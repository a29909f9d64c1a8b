//! Handing a replay to the player: as a file, or in a browser as a download.

use skirmish::{Battle, Error};

/// Returns what to tell the player.
pub fn offer(battle: &Battle) -> Result<String, Error> {
    let name = format!("skirmish-{:016x}.replay", battle.checksum());
    write(&name, &battle.to_replay()?).map_err(|error| format!("cannot write {name}: {error}"))?;
    Ok(format!("Saved {name}"))
}

#[cfg(not(target_family = "wasm"))]
fn write(name: &str, bytes: &[u8]) -> std::io::Result<()> {
    std::fs::write(name, bytes)
}

#[cfg(target_family = "wasm")]
#[expect(unsafe_code, reason = "it calls the page")]
fn write(name: &str, bytes: &[u8]) -> std::io::Result<()> {
    #[link(wasm_import_module = "env")]
    unsafe extern "C" {
        /// In `web/page.js`.
        fn download(name: *const u8, name_length: usize, bytes: *const u8, length: usize);
    }
    // SAFETY: each pointer comes with the length of its slice, and the page only copies them before it returns.
    unsafe { download(name.as_ptr(), name.len(), bytes.as_ptr(), bytes.len()) };
    Ok(())
}
