//! Tests of the importer through whole files, which are built here in code.

mod accessors;
mod draco;
mod exporters;
mod extensions;
mod files;
mod geometry;
mod hierarchy;
mod ktx2;
mod materials;
mod mutation;
mod vrm;

use std::io::Cursor;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytemuck::Pod;
use glam::Vec3;
use image::{ImageFormat, RgbImage};
use serde_json::{Value, json};

use crate::asset::RawCharacter;

const I8: u32 = 5120;
const U8: u32 = 5121;
const I16: u32 = 5122;
const U16: u32 = 5123;
const U32: u32 = 5125;
const F32: u32 = 5126;

const TRIANGLE: [Vec3; 3] = [Vec3::X, Vec3::Y, Vec3::Z];

#[derive(Clone)]
struct Model {
    json: Value,
    binary: Vec<u8>,
}

impl Model {
    /// One node with one triangle, whose positions are accessor 0 and view 0.
    fn triangle() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "buffers": [{ "byteLength": 36 }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{}] }],
        });
        let mut model = Self { json, binary: Vec::new() };
        model.attribute("POSITION", "VEC3", F32, &TRIANGLE);
        model
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([]));
        let list = list.as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    fn view<T: Pod>(&mut self, data: &[T]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": size_of_val(data) });
        self.binary.extend(bytemuck::cast_slice::<T, u8>(data));
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.binary.len().into();
        self.push("bufferViews", view)
    }

    fn accessor<T: Pod>(&mut self, shape: &str, kind: u32, data: &[T]) -> usize {
        let view = self.view(data);
        let accessor =
            json!({ "bufferView": view, "type": shape, "componentType": kind, "count": data.len() });
        self.push("accessors", accessor)
    }

    /// Adds an attribute to the first primitive, and returns its accessor for editing.
    fn attribute<T: Pod>(&mut self, name: &str, shape: &str, kind: u32, data: &[T]) -> &mut Value {
        let index = self.accessor(shape, kind, data);
        self.primitive()["attributes"][name] = index.into();
        &mut self.json["accessors"][index]
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Gives the first primitive a base colour texture with these bytes as image 0.
    fn texture(&mut self, image: &[u8]) {
        let view = self.view(image);
        self.push("images", json!({ "bufferView": view }));
        self.push("textures", json!({ "source": 0 }));
        self.push("materials", json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }));
        self.primitive()["material"] = 0.into();
        self.attribute("TEXCOORD_0", "VEC2", F32, &[[0f32, 0.], [1., 0.], [0., 1.]]);
    }

    /// Adds `encoded` as a compressed view whose fallback buffer does not exist.
    fn compressed_view(&mut self, encoded: &[u8], mut fields: Value) -> usize {
        let index = self.view(encoded);
        let fallback = self.push("buffers", json!({ "byteLength": 0 }));
        let view = &mut self.json["bufferViews"][index];
        for key in ["buffer", "byteOffset", "byteLength"] {
            fields[key] = view[key].clone();
        }
        *view = json!({ "buffer": fallback, "byteLength": 0 });
        view["extensions"] = json!({ "EXT_meshopt_compression": fields });
        index
    }

    fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.binary.len())];
        let chunk = |kind: &[u8], body: &[u8]| [&word(body.len()), kind, body].concat();
        [header.concat(), chunk(b"JSON", &text), chunk(b"BIN\0", &self.binary)].concat()
    }

    fn gltf(&self, buffer_uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = buffer_uri.into();
        format!("{json:#}")
    }

    fn embedded(&self) -> String {
        self.gltf(&format!("data:application/octet-stream;base64,{}", STANDARD.encode(&self.binary)))
    }

    #[track_caller]
    fn load(&self) -> RawCharacter {
        RawCharacter::from_gltf(&self.glb(), None).unwrap()
    }

    #[track_caller]
    fn assert_refused(&self, cause: &str) {
        assert_refused(&self.glb(), cause);
    }
}

#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    let message = RawCharacter::from_gltf(bytes, None).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[track_caller]
fn assert_one_warning(character: &RawCharacter, text: &str) {
    assert!(matches!(&character.warnings[..], [line] if line.contains(text)), "{:?}", character.warnings);
}

/// An orange image, one pixel high.
fn picture(width: u32, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbImage::from_pixel(width, 1, [200, 100, 0].into()).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}
