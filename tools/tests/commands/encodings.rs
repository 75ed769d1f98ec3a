//! Text that is not UTF-8, in every kind of file.

use crate::Folder;

/// With `NAME` where the engine uses the text, and `NOTE` where it does not.
const FILES: [(&str, &str); 5] = [
    ("pose FILE", "HIERARCHY\nROOT NAME\n{ OFFSET 0 1 0 }\nMOTION\nFrames: 0\nFrame Time: 1\n"),
    (
        "pose FILE",
        "{\"asset\": {\"version\": \"2.0\", \"copyright\": \"NOTE\"},\n\"nodes\": [{\"name\": \"NAME\"}]}",
    ),
    ("simulate FILE", "[[emitter]] # NOTE\nname = 'NAME'\ncapacity = 1\nrate = 1\nlifetime = 1"),
    ("report FILE", "{\"format\": 1, \"results\": [],\n\"machine\": {\"cpu\": \"NAME\"}}"),
    ("pose builtin --motion builtin --joint-map FILE", "format = 1 # NOTE\npairs = { NAME = 'NAME' }"),
];

/// In Latin-1.
fn saved_by_an_old_editor(text: &str) -> Vec<u8> {
    text.chars().map(|letter| letter as u8).collect()
}

#[test]
fn a_name_that_is_not_utf_8_is_refused_and_a_comment_is_not() {
    let folder = Folder::new();
    for (line, text) in FILES {
        folder.write("FILE", saved_by_an_old_editor(&text.replace("NAME", "Hüfte")));
        folder.refuses(line, "FILE: line 2: the text is not UTF-8");
        folder.write("FILE", saved_by_an_old_editor(&text.replace("NAME", "Head").replace("NOTE", "©")));
        folder.run(line, 0);
    }
}

#[test]
fn utf_16_keeps_its_names() {
    let folder = Folder::new();
    for (line, text) in &FILES[..4] {
        let marked = format!("\u{feff}{}", text.replace("NAME", "Hüfte"));
        folder.write("FILE", Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes)));
        assert!(folder.run(line, 0).0.contains("Hüfte"), "{line}");
    }
}
