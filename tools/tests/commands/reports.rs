//! `compare`, `report`, and the formats.

use serde_json::json;

use crate::Folder;

/// A result file with no more than the interface promises.
fn results(rows: &[(&str, f64)]) -> String {
    let row = |(workload, ms): &(&str, f64)| {
        let samples = [1.0, 1.01, 0.99].map(|noise| [ms * noise; 3]);
        json!({"workload": workload, "path": "simd", "threads": 1, "count": 100, "settings": {}, "samples_ms": samples})
    };
    json!({"format": 1, "results": rows.iter().map(row).collect::<Vec<_>>()}).to_string()
}

#[test]
fn compare_fails_on_a_slower_or_lost_row_and_passes_only_what_is_decided() {
    let folder = Folder::new();
    folder.write("old.json", results(&[("pose", 10.0), ("skin", 5.0)]));
    for (new, options, status, words) in [
        (&[("pose", 10.2), ("skin", 4.0), ("fk", 1.0)][..], "", 0, "1 not slower, 1 faster, 1 new"),
        (&[("pose", 11.5), ("skin", 5.0)], "", 1, "+15.0%"),
        (&[("pose", 11.5), ("skin", 5.0)], "--threshold 20%", 0, "2 not slower"),
        (&[("pose", 10.4), ("skin", 5.0)], "", 3, "Undecided: 1 undecided, 1 not slower"),
        (&[("pose", 10.0)], "", 1, "1 missing"),
        (&[("fk", 10.0)], "", 1, "no rows in common"),
    ] {
        folder.write("new.json", results(new));
        let (out, _) = folder.run(&format!("compare old.json new.json {options}"), status);
        assert!(out.contains(words), "{out}");
        assert_eq!(out.contains("Passed"), status == 0, "{out}");
    }
    folder.refuses("compare old.json old.json --metric gpu", "no row has a GPU time");
}

#[test]
fn a_bad_result_file_gets_a_clear_message() {
    let folder = Folder::new();
    let good = results(&[("pose", 1.0)]);
    folder.write("good.json", &good);
    for (contents, cause) in
        [("", "is empty"), (&good[..40], "is cut off"), (r#"{"format": 2}"#, "has format 2")]
    {
        folder.write("bad.json", contents);
        for line in ["compare good.json bad.json", "report good.json bad.json --html page.html"] {
            folder.refuses(line, &format!("bad.json: {cause}"));
        }
    }
    folder.refuses("report good.json --html good.json", "would be overwritten");
    assert!(!folder.path().join("page.html").exists());
}

#[test]
fn names_stay_text_in_every_format() {
    let folder = Folder::new();
    folder.write_model("=1+1.gltf", "<script>alert(1)</script>|[a](b)");
    folder.write_model("@other.gltf", "=2+2");
    let outputs = "--json r.json --html r.html --csv r.csv --markdown r.md";
    let models = "--model =1+1.gltf --model @other.gltf";
    folder.run(
        &format!(
            "bench pose {models} --path simd --agents 1,9 --threads 1,2 --frames 2 --repeats 2 {outputs}"
        ),
        0,
    );
    folder.run("report r.json r.json --html both.html", 0);
    for page in [folder.read("r.html"), folder.read("both.html")] {
        assert!(page.contains("&lt;script&gt;alert(1)"));
        assert!(page.contains("<polyline"));
        assert!(["<script", "http:", "https:", " src=", " href="].iter().all(|text| !page.contains(text)));
    }
    let csv = folder.read("r.csv");
    let markdown = folder.read("r.md");
    assert!(csv.contains(",'=1+1.gltf,"), "{csv}");
    assert!(csv.contains(",\"'=2+2,Still\","), "{csv}");
    assert!(csv.split([',', '"', '\n']).all(|cell| !cell.starts_with(['=', '@'])), "{csv}");
    assert!(markdown.contains(r"&lt;/script&gt;\|\[a\](b)"), "{markdown}");
    assert!(!markdown.contains('<'), "{markdown}");
}
