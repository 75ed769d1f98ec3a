//! Every shader but those for 64-bit atomics is valid with no optional capability, and each translates for Metal and DirectX.

use naga::back::{hlsl, msl, pipeline_constants};
use naga::valid::{Capabilities, ValidationFlags, Validator};

#[test]
fn every_entry_point_validates_and_translates() {
    for shader in throng_shaders::ALL {
        let fail = |report: String| -> ! { panic!("{}: {report}", shader.name) };
        let module = naga::front::wgsl::parse_str(shader.source)
            .unwrap_or_else(|error| fail(error.emit_to_string(shader.source)));
        // Packing half floats is core WGSL; naga lists it apart for devices below WebGPU's level.
        let core = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
        let atomics_64 = shader.name.starts_with(throng_shaders::FAR_RASTERISE_64.name);
        let optional = Capabilities::SHADER_INT64 | Capabilities::SHADER_INT64_ATOMIC_MIN_MAX;
        let info = Validator::new(ValidationFlags::all(), if atomics_64 { core | optional } else { core })
            .validate(&module)
            .unwrap_or_else(|error| fail(error.emit_to_string(shader.source)));
        assert!(!module.entry_points.is_empty(), "{}", shader.name);

        for entry in &module.entry_points {
            let (module, info) = pipeline_constants::process_overrides(
                &module,
                &info,
                Some((entry.stage, &entry.name)),
                &Default::default(),
            )
            .unwrap_or_else(|error| fail(error.to_string()));

            let options =
                msl::Options { lang_version: if atomics_64 { (2, 4) } else { (2, 1) }, ..Default::default() };
            let (_, metal) = msl::write_string(&module, &info, &options, &Default::default())
                .unwrap_or_else(|error| fail(error.to_string()));
            assert!(metal.entry_point_names.iter().all(Result::is_ok), "{} on Metal", entry.name);

            let directx = hlsl::Writer::new(&mut String::new(), &Default::default(), &Default::default())
                .write(&module, &info, None)
                .unwrap_or_else(|error| fail(error.to_string()));
            assert!(directx.entry_point_names.iter().all(Result::is_ok), "{} on DirectX", entry.name);
        }
    }
}
