//! Binds uniforms as storage buffers on a driver that leaks with them.
//!
//! Lavapipe from 22.2 to 23.0 compiles a shader that branches on a uniform anew at each draw or dispatch after a binding
//! has changed, with the uniform's value put in. It never frees those copies, which are megabytes a frame.

/// The most storage buffers that a stage then has, with room to spare. WebGPU's default is 8.
const STORAGE_BUFFERS: u32 = 16;

/// How a device's uniforms are bound.
#[derive(Clone, Copy, Debug)]
pub(super) struct Uniforms {
    as_storage: bool,
}

impl Uniforms {
    pub fn of(device: &wgpu::Device) -> Self {
        let has_room = device.limits().max_storage_buffers_per_shader_stage >= STORAGE_BUFFERS;
        Self { as_storage: has_room && leaks(&device.adapter_info()) }
    }

    pub fn usage(self, usage: wgpu::BufferUsages) -> wgpu::BufferUsages {
        let is_changed = self.as_storage && usage.contains(wgpu::BufferUsages::UNIFORM);
        if is_changed { usage | wgpu::BufferUsages::STORAGE } else { usage }
    }

    pub fn binding(self, mut binding: wgpu::BindingType) -> wgpu::BindingType {
        if let wgpu::BindingType::Buffer { ty: ty @ wgpu::BufferBindingType::Uniform, .. } = &mut binding
            && self.as_storage
        {
            *ty = wgpu::BufferBindingType::Storage { read_only: true };
        }
        binding
    }

    pub fn shader(self, source: &str) -> std::borrow::Cow<'_, str> {
        if self.as_storage {
            source.replace("var<uniform>", "var<storage, read>").into()
        } else {
            source.into()
        }
    }
}

fn leaks(adapter: &wgpu::AdapterInfo) -> bool {
    let versions = ["Mesa 22.2", "Mesa 22.3", "Mesa 23.0"];
    adapter.driver == "llvmpipe" && versions.iter().any(|version| adapter.driver_info.starts_with(version))
}
