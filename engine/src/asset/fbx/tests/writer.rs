//! Writes small FBX files, as text or binary.

use std::fmt::Write;

/// FBX counts time in these.
pub const TICKS_A_SECOND: f64 = 46_186_158_000.0;

pub const STEP: u32 = 2;
pub const LINEAR: u32 = 4;
pub const CUBIC: u32 = 8;

/// A file in the making. It has 24 frames a second.
#[derive(Clone, Default)]
pub struct Document {
    pub settings: String,
    objects: String,
    connections: String,
    last_id: u64,
}

/// An array record. It has one line, which is what [`Document::binary`] reads.
pub fn array<T: std::fmt::Debug>(name: &str, values: &[T]) -> String {
    let list = Vec::from_iter(values.iter().map(|value| format!("{value:?}"))).join(",");
    format!("{name}: *{} {{ a: {list} }}\n", values.len())
}

/// Properties, each a name and its values.
pub fn properties(list: &[(&str, &str)]) -> String {
    let lines = list.iter().map(|(name, values)| format!("P: \"{name}\",\"\",\"\",\"A\",{values}\n"));
    format!("Properties70: {{\n{}}}\n", String::from_iter(lines))
}

impl Document {
    /// Adds an object and returns its identifier. The root node's is zero.
    pub fn object(&mut self, class: &str, name: &str, kind: &str, body: &str) -> u64 {
        self.last_id += 1;
        let id = self.last_id;
        writeln!(self.objects, "{class}: {id},\"{class}::{name}\",\"{kind}\" {{\n{body}}}").unwrap();
        id
    }

    /// Adds an object that belongs to `owner`.
    pub fn child(&mut self, owner: u64, class: &str, name: &str, kind: &str, body: &str) -> u64 {
        let id = self.object(class, name, kind, body);
        self.connect(id, owner);
        id
    }

    pub fn connect(&mut self, child: u64, owner: u64) {
        writeln!(self.connections, "C: \"OO\",{child},{owner}").unwrap();
    }

    pub fn connect_to_property(&mut self, child: u64, owner: u64, property: &str) {
        writeln!(self.connections, "C: \"OP\",{child},{owner},\"{property}\"").unwrap();
    }

    /// Has a property take its value from another object's.
    pub fn drive(&mut self, driver: (u64, &str), driven: (u64, &str)) {
        writeln!(self.connections, "C: \"PP\",{},{:?},{},{:?}", driver.0, driver.1, driven.0, driven.1)
            .unwrap();
    }

    /// Adds a node with these properties.
    pub fn node(&mut self, parent: u64, name: &str, list: &[(&str, &str)]) -> u64 {
        self.child(parent, "Model", name, "Null", &properties(list))
    }

    /// Gives a node the unit square in the XY plane, as one polygon whose UVs are its positions.
    pub fn square(&mut self, node: u64) -> u64 {
        let mapping = "MappingInformationType: \"ByPolygonVertex\"\nReferenceInformationType: \"Direct\"\n";
        let body = [
            array("Vertices", &[0., 0., 0., 1., 0., 0., 1., 1., 0., 0., 1., 0.]),
            array("PolygonVertexIndex", &[0, 1, 2, -4]),
            format!("LayerElementUV: 0 {{\n{mapping}{}}}\n", array("UV", &[0., 0., 1., 0., 1., 1., 0., 1.])),
        ];
        self.child(node, "Geometry", "", "Mesh", &body.concat())
    }

    /// Adds a take from one time to another, and returns its layer.
    pub fn take(&mut self, name: &str, seconds: [f64; 2]) -> u64 {
        let [start, stop] = seconds.map(|time| ticks(time).to_string());
        let span = properties(&[("LocalStart", &start), ("LocalStop", &stop)]);
        let take = self.object("AnimationStack", name, "", &span);
        self.child(take, "AnimationLayer", "", "", "")
    }

    /// Animates components of an object's property, such as `X` or `X,Y,Z`, by keys of a time and a value.
    pub fn curve(&mut self, layer: u64, target: (u64, &str, &str), interpolation: u32, keys: &[(f64, f64)]) {
        let (object, property, components) = target;
        let body = [
            array("KeyTime", &Vec::from_iter(keys.iter().map(|(time, _)| ticks(*time)))),
            array("KeyValueFloat", &Vec::from_iter(keys.iter().map(|(_, value)| *value))),
            // The second flag has a cubic key keep the tangents that follow, which are flat.
            array("KeyAttrFlags", &[interpolation | 0x400]),
            array("KeyAttrDataFloat", &[0; 4]),
            array("KeyAttrRefCount", &[keys.len()]),
        ];
        let values = self.child(layer, "AnimationCurveNode", "", "", "");
        self.connect_to_property(values, object, property);
        let curve = self.object("AnimationCurve", "", "", &body.concat());
        for component in components.split(',') {
            self.connect_to_property(curve, values, &format!("d|{component}"));
        }
    }

    pub fn text(&self) -> String {
        let Self { settings, objects, connections, .. } = self;
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\nGlobalSettings: {{\n{settings}}}\n\
             Objects: {{\n{objects}}}\nConnections: {{\n{connections}}}\n"
        )
    }

    /// The same records in the binary form of version 7.4.
    pub fn binary(&self) -> Vec<u8> {
        const END_OF_LIST: [u8; 13] = [0; 13];
        let mut bytes = [b"Kaydara FBX Binary  \0\x1a\0".as_slice(), &7400_u32.to_le_bytes()].concat();
        let mut open = Vec::new();
        for line in self.text().lines().skip(1) {
            if let Some((name, values)) = line.split_once(':') {
                open.push(bytes.len());
                bytes.extend(record(name, values.trim_end_matches('{').trim()));
            } else {
                bytes.extend(END_OF_LIST);
            }
            if !line.ends_with('{') {
                let end = (bytes.len() as u32).to_le_bytes();
                bytes[open.pop().unwrap()..][..4].copy_from_slice(&end);
            }
        }
        bytes.extend(END_OF_LIST);
        bytes
    }
}

fn ticks(seconds: f64) -> i64 {
    (seconds * TICKS_A_SECOND).round() as i64
}

/// A record without its children, and with its end yet to be filled in.
fn record(name: &str, values: &str) -> Vec<u8> {
    let values: Vec<Vec<u8>> = match values.split_once("a: ") {
        Some((_, list)) => vec![binary_array(list.trim_end_matches([' ', '}']))],
        None => values.split_terminator(',').map(binary_value).collect(),
    };
    let data = values.concat();
    let header = [0, values.len() as u32, data.len() as u32].map(u32::to_le_bytes);
    [header.as_flattened(), &[name.len() as u8], name.as_bytes(), &data].concat()
}

fn binary_value(value: &str) -> Vec<u8> {
    if !value.starts_with('"') {
        let kind = if value.contains('.') { b"D" } else { b"L" };
        return [kind.as_slice(), &number(value)].concat();
    }
    let text = value.trim_matches('"');
    let text = text.split_once("::").map_or(text.to_owned(), |(class, name)| format!("{name}\0\x01{class}"));
    [b"S".as_slice(), &(text.len() as u32).to_le_bytes(), text.as_bytes()].concat()
}

fn binary_array(list: &str) -> Vec<u8> {
    let kind = if list.contains('.') { b"d" } else { b"l" };
    let data = Vec::from_iter(list.split(',').flat_map(number));
    let header = [data.len() as u32 / 8, 0, data.len() as u32].map(u32::to_le_bytes);
    [kind, header.as_flattened(), &data].concat()
}

fn number(text: &str) -> [u8; 8] {
    text.parse().map_or_else(|_| text.parse::<f64>().unwrap().to_le_bytes(), i64::to_le_bytes)
}
