//! Every relative link of the manual leads to a file, and every anchor to a heading.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[derive(Default)]
struct Page {
    /// The targets of its links and images, as written.
    links: Vec<String>,
    anchors: Vec<String>,
}

impl Page {
    fn read(file: &Path) -> Self {
        let text = std::fs::read_to_string(file).unwrap();
        let mut page = Self::default();
        let mut heading = String::new();
        let mut repeats = HashMap::new();
        for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => heading.clear(),
                Event::Text(text) | Event::Code(text) => heading.push_str(&text),
                Event::End(TagEnd::Heading(_)) => {
                    let anchor = anchor(&heading);
                    let earlier = repeats.entry(anchor.clone()).or_insert(0);
                    page.anchors.push(if *earlier == 0 { anchor } else { format!("{anchor}-{earlier}") });
                    *earlier += 1;
                }
                _ => {}
            }
        }
        page
    }
}

/// GitHub's rule: lower case, with hyphens for spaces, and no other punctuation.
fn anchor(heading: &str) -> String {
    let heading = heading.to_lowercase().replace(' ', "-");
    heading.chars().filter(|letter| letter.is_alphanumeric() || "-_".contains(*letter)).collect()
}

fn leads_somewhere(file: &Path, link: &str) -> bool {
    let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if path.is_empty() { file.to_owned() } else { file.with_file_name(path) };
    target.exists() && (anchor.is_empty() || Page::read(&target).anchors.iter().any(|found| found == anchor))
}

fn broken_links(file: &Path) -> Vec<String> {
    let relative = Page::read(file).links.into_iter().filter(|link| !link.contains("://"));
    relative.filter(|link| !leads_somewhere(file, link)).collect()
}

#[test]
fn every_link_of_the_manual_leads_somewhere() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let docs = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<PathBuf> = docs.filter(|file| file.extension() == Some("md".as_ref())).collect();
    assert!(!pages.is_empty());
    pages.extend(["README.md", "CHANGELOG.md"].map(|name| root.join(name)));

    let mut broken = Vec::new();
    for page in pages {
        broken.extend(broken_links(&page).iter().map(|link| format!("{}: {link}", page.display())));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn a_missing_file_or_heading_is_found() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("other.md"), "# The `viewer`'s keys\n# Limits\n# Limits").unwrap();
    let page = folder.path().join("page.md");
    let text = "# Top\n\n\
        [a](#top) [b](other.md#the-viewers-keys) [c](other.md#limits-1) [d](https://example.org) `[e](code.md)`\n\n\
        [f](#limits) ![g](gone.png)\n\n\
        | Table |\n|---|\n| [h](other.md#limits-2) |";
    std::fs::write(&page, text).unwrap();
    assert_eq!(broken_links(&page), ["#limits", "gone.png", "other.md#limits-2"]);
}
