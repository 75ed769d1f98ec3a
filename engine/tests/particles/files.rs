//! Effect files, and what is said about their mistakes.

use throng::glam::Vec3;
use throng::particles::{Draw, Force, RawEmitter, Texture};
use throng::random::hash;

use crate::*;

const GOOD: &str = r#"format = 1

[[emitter]]
name = "sparks"
capacity = 10_000
rate = 2000
lifetime = [1.5, 2.5]
velocity = [3, 8, 0]
forces = [
  { kind = "gravity", acceleration = [0, -9.81, 0] },
  { kind = "drag", coefficient = 0.5 },
]

[emitter.look]
texture = "glow"
opacity = [[0, 1], [1, 0]]
"#;

#[test]
fn a_file_and_a_rust_value_are_the_same_effect() {
    let mut sparks = RawEmitter::new(10_000, 2000.0, [1.5, 2.5]);
    sparks.name = "sparks".into();
    sparks.velocity = Vec3::new(3.0, 8.0, 0.0);
    sparks.forces =
        vec![Force::Gravity { acceleration: Vec3::NEG_Y * 9.81 }, Force::Drag { coefficient: 0.5 }];
    sparks.look.opacity = throng::particles::Curve::new([(0.0, 1.0), (1.0, 0.0)]);
    assert_eq!(Effect::parse(GOOD), Effect::new(vec![sparks.clone()]));
    sparks.mass = f32::NAN.into();
    assert!(Effect::new(vec![sparks]).unwrap_err().to_string().starts_with("emitter[0].mass: must be"));
}

#[test]
fn a_mistake_is_told_with_its_file_line_and_key() {
    let cases = [
        (
            "lifetime =",
            "lifetme =",
            "line 7: emitter[0].lifetme: no key is named \"lifetme\"; the nearest are lifetime",
        ),
        ("[1.5, 2.5]", "-2", "line 7: emitter[0].lifetime: must be from 0.001 to 1000, not -2"),
        ("[1.5, 2.5]", "[3, 2]", "line 7: emitter[0].lifetime: the smaller value must come first"),
        ("= 0.5", "= nan", "line 11: emitter[0].forces[1].coefficient: must be a finite number, not NaN"),
        ("= 0.5", "= -1", "line 11: emitter[0].forces[1].coefficient: must be from 0"),
        ("\"drag\"", "\"dreg\"", "line 11: emitter[0].forces[1].kind: no force is named \"dreg\""),
        ("\"glow\"", "\"gone.png\"", "line 15: emitter[0].look.texture: cannot read \"gone.png\""),
        ("\"glow\"", "\"sparks.toml\"", "line 15: emitter[0].look.texture: cannot read \"sparks.toml\""),
        ("[1, 0]]", "[-1, 0]]", "line 16: emitter[0].look.opacity: the keys' shares of life must rise"),
        ("[3, 8, 0]", "[3, 8]", "line 8: emitter[0].velocity: expected 3 numbers, but found 2"),
        ("10_000", "\"many\"", "line 5: emitter[0].capacity: expected a number"),
        ("rate = 2000", "", "line 3: emitter[0].rate: is missing"),
        (
            "rate = 2000",
            "parent = { name = \"sparks\" }",
            "line 6: emitter[0].parent.name: no earlier emitter",
        ),
        ("format = 1", "format = 2", "line 1: format: this version reads format 1, not 2"),
        ("rate = 2000", "rate = = 2", "line 6: "),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sparks.toml");
    for (right, wrong, told) in cases {
        std::fs::write(&path, GOOD.replace(right, wrong)).unwrap();
        let error = Effect::load(&path).unwrap_err().to_string();
        assert!(error.starts_with(&format!("{}: {told}", path.display())), "{error}");
        assert!(!error.contains('\n'), "{error}");
    }
}

#[cfg(feature = "import")]
#[test]
fn a_texture_is_found_beside_the_file() {
    let folder = tempfile::tempdir().unwrap();
    image::RgbaImage::from_pixel(3, 2, [1, 2, 3, 4].into()).save(folder.path().join("spark.png")).unwrap();
    let text = GOOD.replace("glow", "spark.png");
    std::fs::write(folder.path().join("a.toml"), &text).unwrap();
    let effect = Effect::load(folder.path().join("a.toml")).unwrap();
    let Draw::Sprites(sprite) = &effect.emitters()[0].look.draw else { panic!("not sprites") };
    assert!(matches!(&sprite.texture, Texture::Image(image) if image.pixels == [[1, 2, 3, 4]; 6]));
    assert!(Effect::parse(&text).is_err());
}

#[test]
fn a_mutated_file_is_refused_in_one_line_or_plays() {
    let pieces = ["-", "0", "9e9", "[", "]", "\"", "\n", "inf", "é", ",", ".", "1e-40", "{}", ""];
    let mut played = 0;
    for seed in 0..3000 {
        let at = hash(seed) as usize % GOOD.len();
        let cut = (at + hash(!seed) as usize % 3).min(GOOD.len());
        match Effect::parse(&[&GOOD[..at], pieces[seed as usize % pieces.len()], &GOOD[cut..]].concat()) {
            Ok(effect) if effect.bytes() < 1 << 22 => {
                assert!(
                    particles(Path::Simd, &effect, 2, 0.05)
                        .iter()
                        .all(|particle| particle.position.is_finite())
                );
                played += 1;
            }
            Ok(_) => {}
            Err(error) => {
                assert!(error.to_string().starts_with("line "), "{error}");
                assert!(!error.to_string().contains('\n'), "{error}");
            }
        }
    }
    assert!(played > 100, "{played}");
}

#[test]
fn keys_may_be_in_any_letter_case_but_only_once() {
    let text = "[[emitter]]\ncapacity = 9\nrate = 5\nlifetime = 1\nforces = [{ kind = 'gravity' }]\n";
    let emitters = |text: &str| Effect::parse(text).map(|effect| format!("{:?}", effect.emitters()));
    assert_eq!(emitters(&text.to_uppercase()).unwrap(), emitters(text).unwrap());
    let error = emitters(&format!("{text}Rate = 6")).unwrap_err().to_string();
    assert!(error.ends_with("emitter[0].Rate: give it once, as \"rate\""), "{error}");
}
