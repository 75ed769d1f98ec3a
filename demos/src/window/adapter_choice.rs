//! Opens a device with a hidden window at hand, since only a window tells which adapters can present.

use throng::Result;
use throng::embed::{Gpu, GpuOptions};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Window, WindowId};

pub(super) struct AdapterChoice<'a> {
    pub options: &'a GpuOptions,
    /// `None` if no window could be made.
    pub gpu: Option<Result<Gpu>>,
}

impl ApplicationHandler for AdapterChoice<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let hidden = event_loop.create_window(Window::default_attributes().with_visible(false));
        self.gpu = hidden.ok().map(|window| Gpu::open_for_window(&window, self.options));
        event_loop.exit();
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}
