//! The page's one viewer.

use std::cell::RefCell;

use throng::embed::{Gpu, wgpu};
use throng_demos::page::PageViewer;
use wasm_bindgen::prelude::*;

thread_local! {
    static VIEWER: RefCell<Option<PageViewer>> = const { RefCell::new(None) };
}

fn with_viewer<T>(work: impl FnOnce(&mut PageViewer) -> Result<T, JsError>) -> Result<T, JsError> {
    VIEWER.with_borrow_mut(|viewer| work(viewer.as_mut().ok_or_else(|| JsError::new("no viewer is open"))?))
}

#[cfg(target_family = "wasm")]
fn surface_on(canvas: JsValue, gpu: &Gpu) -> Result<wgpu::Surface<'static>, JsError> {
    Ok(gpu.instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas.unchecked_into()))?)
}

#[cfg(not(target_family = "wasm"))]
fn surface_on(_: JsValue, _: &Gpu) -> Result<wgpu::Surface<'static>, JsError> {
    Err(JsError::new("only a browser has a canvas"))
}

/// Opens the device, and the first scene on an `OffscreenCanvas`.
#[wasm_bindgen(jspi, js_name = openViewer)]
pub fn open_viewer(canvas: JsValue, width: u32, height: u32) -> Result<(), JsError> {
    let gpu = Gpu::open(&Default::default())?;
    let viewer = PageViewer::new(&gpu, surface_on(canvas, &gpu)?, [width, height])?;
    VIEWER.set(Some(viewer));
    Ok(())
}

/// Carries out a request, which is given as JSON.
#[wasm_bindgen(jspi)]
pub fn handle(request: String) -> Result<(), JsError> {
    with_viewer(|viewer| Ok(viewer.handle(serde_json::from_str(&request)?)?))
}

/// Steps the scene and draws it.
#[wasm_bindgen(jspi)]
pub fn frame() -> Result<(), JsError> {
    with_viewer(|viewer| Ok(viewer.frame()?))
}

/// Sends the page the settings and the figures.
#[wasm_bindgen(js_name = tellState)]
pub fn tell_state() -> Result<(), JsError> {
    let state = with_viewer(|viewer| Ok(viewer.state()))?;
    crate::tell(&serde_json::json!({ "kind": "state", "state": state }));
    Ok(())
}
