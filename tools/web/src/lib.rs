//! What the page's worker calls. A function that may wait for the GPU is marked `jspi`, and so returns a promise.

#![allow(deprecated, reason = "that is how wasm-bindgen marks `jspi`, which it may still change")]

mod benchmark;
mod viewer;

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = postMessage)]
    fn post_message(json: &str);
}

/// Sends the page a message of one of the kinds in `messages.d.ts`.
fn tell(message: &serde_json::Value) {
    post_message(&message.to_string());
}

/// A panic stops the module without a word, so its message is sent first.
#[wasm_bindgen(start)]
pub fn start() {
    std::panic::set_hook(Box::new(|panic| {
        tell(&serde_json::json!({ "kind": "failure", "text": panic.to_string() }));
    }));
}

/// Makes a file that the user has chosen readable by its name.
#[cfg(target_family = "wasm")]
#[wasm_bindgen(js_name = addFile)]
pub fn add_file(name: &str, bytes: Vec<u8>) {
    throng::internal::fs::add_file(name, bytes);
}
