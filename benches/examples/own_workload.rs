//! Times a system of your own, on the CPU and as a compute shader: damped springs, one for each agent.
//!
//!     cargo run --release --example own_workload -- bench --agents 10k,100k,1M --html springs.html

use rayon::prelude::*;
use throng::Path;
use throng::embed::wgpu::{self, util::DeviceExt};
use throng_bench::{Benchmark, Check, Context, Program, Result, zone};

const SHADER: &str = "
@group(0) @binding(0) var<storage, read_write> springs: array<vec2f>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&springs) { return; }
    let spring = springs[id.x];
    let velocity = spring.y - (9.0 * spring.x + 0.1 * spring.y) / 60.0;
    springs[id.x] = vec2f(spring.x + velocity / 60.0, velocity);
}";

fn step([position, velocity]: [f32; 2]) -> [f32; 2] {
    let velocity = velocity - (9.0 * position + 0.1 * velocity) / 60.0;
    [position + velocity / 60.0, velocity]
}

pub(crate) struct Springs {
    /// A position and a velocity each. On the GPU path they are only the start.
    springs: Vec<[f32; 2]>,
    gpu: Option<(wgpu::Buffer, wgpu::ComputePipeline, wgpu::BindGroup)>,
}

impl Springs {
    fn fetch(&self, context: &mut Context) -> Result<Vec<[f32; 2]>> {
        let Some((buffer, ..)) = &self.gpu else { return Ok(self.springs.clone()) };
        Ok(context.read(buffer)?)
    }
}

impl Benchmark for Springs {
    const NAME: &str = "springs";
    const PATHS: &[Path] = &[Path::Scalar, Path::Gpu];

    fn set_up(context: &mut Context) -> Result<Self> {
        let count = context.count_if_it_fits(32)?;
        let springs: Vec<_> = (0..count).map(|agent| [(agent as f32).cos(), 0.0]).collect();
        let Ok(throng::embed::Gpu { device, .. }) = context.gpu() else {
            return Ok(Self { springs, gpu: None });
        };
        context.check_count(65_535 * 256)?;
        let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("springs"),
            contents: bytemuck::cast_slice(&springs),
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
        });
        let source = wgpu::ShaderSource::Wgsl(SHADER.into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("springs"),
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }];
        let layout = &pipeline.get_bind_group_layout(0);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
        Ok(Self { springs, gpu: Some((buffer, pipeline, group)) })
    }

    fn frame(&mut self, context: &mut Context) -> Result<()> {
        zone!("springs");
        match &self.gpu {
            None => self.springs.par_iter_mut().with_min_len(4096).for_each(|spring| *spring = step(*spring)),
            Some((_, pipeline, group)) => context.compute_pass("springs", |pass| {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, group, &[]);
                pass.dispatch_workgroups(self.springs.len().div_ceil(256) as u32, 1, 1);
            })?,
        }
        Ok(())
    }

    /// Takes one more step, and holds it against the plain function's from the same state.
    fn check(&mut self, context: &mut Context) -> Result<Option<Check>> {
        let expected = self.fetch(context)?.into_iter().flat_map(step).collect();
        self.frame(context)?;
        Ok(Some(Check { found: self.fetch(context)?.concat(), expected }))
    }

    fn bytes(&self) -> Option<u64> {
        Some(2 * size_of_val(self.springs.as_slice()) as u64)
    }
}

fn main() -> std::process::ExitCode {
    Program::new().with::<Springs>().main()
}
