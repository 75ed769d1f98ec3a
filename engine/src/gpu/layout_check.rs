//! Test helpers that hold Rust's structs and constants against a shader's, without an adapter.

use throng_shaders::Shader;

fn parse(shader: Shader) -> naga::Module {
    naga::front::wgsl::parse_str(shader.source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(shader.source)))
}

/// The size of the struct `name`, and its members' names and offsets.
pub(crate) fn wgsl_struct(shader: Shader, name: &str) -> (usize, Vec<(String, usize)>) {
    let module = parse(shader);
    let found = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name));
    let Some(naga::TypeInner::Struct { members, span }) = found.map(|(_, ty)| &ty.inner) else {
        panic!("{} has no struct {name}", shader.name);
    };
    let members = members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize));
    (*span as usize, members.collect())
}

fn literal(shader: Shader, name: &str) -> Option<naga::Literal> {
    let module = parse(shader);
    let (_, constant) =
        module.constants.iter().find(|(_, constant)| constant.name.as_deref() == Some(name))?;
    if let naga::Expression::Literal(literal) = module.global_expressions[constant.init] {
        Some(literal)
    } else {
        None
    }
}

/// The value of the `u32` constant `name`.
pub(crate) fn wgsl_constant(shader: Shader, name: &str) -> u32 {
    let Some(naga::Literal::U32(value)) = literal(shader, name) else {
        panic!("{} has no u32 constant {name}", shader.name)
    };
    value
}

/// The value of the `f32` constant `name`.
pub(crate) fn wgsl_float(shader: Shader, name: &str) -> f32 {
    let Some(naga::Literal::F32(value)) = literal(shader, name) else {
        panic!("{} has no f32 constant {name}", shader.name)
    };
    value
}

/// Asserts that a Rust struct and the shader's struct of that name have the same size, and the
/// listed fields (all of the shader's) at the same offsets.
macro_rules! assert_layout {
    ($shader:expr, $name:ident { $($field:ident),+ $(,)? }) => {
        assert_eq!(
            $crate::gpu::layout_check::wgsl_struct($shader, stringify!($name)),
            (size_of::<$name>(), vec![$((stringify!($field).to_owned(), std::mem::offset_of!($name, $field))),+]),
        )
    };
}
pub(crate) use assert_layout;

/// Asserts that each `f32` constant equals the shader's of that name.
macro_rules! assert_floats {
    ($shader:expr, $($name:ident),+) => {
        $(assert_eq!($crate::gpu::layout_check::wgsl_float($shader, stringify!($name)), $name, stringify!($name));)+
    };
}
pub(crate) use assert_floats;
