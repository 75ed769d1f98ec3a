//! Writes every shader's whole text into a folder, for other compilers to check.

use std::path::PathBuf;

fn main() -> std::io::Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or(std::io::Error::other("name a folder"))?);
    std::fs::create_dir_all(&folder)?;
    throng_shaders::ALL
        .iter()
        .try_for_each(|shader| std::fs::write(folder.join(shader.name).with_extension("wgsl"), shader.source))
}
