//! The one container for everything that is stored: named, compressed sections under a manifest.
//!
//! A file is the magic line, a checksum line over all that follows, one line of JSON manifest, and
//! then the sections as zstd frames, so `head -3` shows what it is. Numbers are little-endian.

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64;

const MAGIC: &[u8] = b"hereabouts\n";
const CHECKSUM_LINE_BYTES: usize = 17;
const COMPRESSION_LEVEL: i32 = 12;

/// What a file holds, in which version, and the command that makes another.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub kind: &'static str,
    pub version: u32,
    pub rebuild: &'static str,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot use {}: {problem}. {remedy}", path.display())]
pub struct StoredError {
    pub path: PathBuf,
    pub problem: String,
    pub remedy: String,
}

impl Format {
    /// The error for a file of this format that is unusable and has to be replaced.
    pub fn refuse(self, path: &Path, problem: impl ToString) -> StoredError {
        let remedy = format!("Restore it from a good copy, or rebuild it with `{}`", self.rebuild);
        StoredError { path: path.to_owned(), problem: problem.to_string(), remedy }
    }

    /// Whether a file says that it is of this kind, where several kinds share an extension.
    pub fn is_kind_of(self, path: &Path) -> bool {
        let wanted = format!(r#"{{"kind":"{}""#, self.kind);
        let mut opening = vec![0; MAGIC.len() + CHECKSUM_LINE_BYTES + wanted.len()];
        let read =
            std::fs::File::open(path).and_then(|mut file| std::io::Read::read_exact(&mut file, &mut opening));
        read.is_ok() && opening.ends_with(wanted.as_bytes())
    }

    /// Refuses a file that a later release wrote.
    pub fn check_version(self, path: &Path, found: u32) -> Result<(), StoredError> {
        if found <= self.version {
            return Ok(());
        }
        Err(StoredError {
            path: path.to_owned(),
            problem: format!("its format version is {found}, and this release reads up to {}", self.version),
            remedy: format!("Upgrade hereabouts, or rebuild it with `{}`", self.rebuild),
        })
    }
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    kind: String,
    format_version: u32,
    /// For people: data, settings and scores.
    about: serde_json::Value,
    sections: BTreeMap<String, Section>,
}

#[derive(Serialize, Deserialize)]
struct Section {
    at: Range<usize>,
    bytes: usize,
}

pub struct Writer {
    manifest: Manifest,
    body: Vec<u8>,
}

impl Writer {
    /// `about` says how the contents were made. It must hold no path and no user's text.
    pub fn new(format: Format, about: serde_json::Value) -> Self {
        let manifest = Manifest {
            kind: format.kind.into(),
            format_version: format.version,
            about,
            sections: BTreeMap::new(),
        };
        Self { manifest, body: Vec::new() }
    }

    pub fn array<T: Pod>(&mut self, name: &str, values: &[T]) -> &mut Self {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let start = self.body.len();
        self.body.extend(zstd::bulk::compress(bytes, COMPRESSION_LEVEL).expect("compressing in memory"));
        self.manifest
            .sections
            .insert(name.into(), Section { at: start..self.body.len(), bytes: bytes.len() });
        self
    }

    pub fn json(&mut self, name: &str, value: &impl Serialize) -> &mut Self {
        self.array(name, &serde_json::to_vec(value).expect("stored values have string keys"))
    }

    pub fn save(&self, path: &Path) -> std::io::Result<()> {
        let mut contents = serde_json::to_vec(&self.manifest)?;
        contents.push(b'\n');
        contents.extend(&self.body);
        let mut file = AtomicFile::create(path)?;
        file.write_all(MAGIC)?;
        writeln!(file, "{:016x}", xxh3_64(&contents))?;
        file.write_all(&contents)?;
        file.commit()
    }
}

/// A checked file, held in memory so that replacing it on disk cannot harm a running server.
pub struct Reader {
    path: PathBuf,
    format: Format,
    manifest: Manifest,
    checksum: u64,
    bytes: Vec<u8>,
    body_start: usize,
}

impl Reader {
    pub fn open(path: &Path, format: Format) -> Result<Self, StoredError> {
        let bytes = std::fs::read(path).map_err(|error| format.refuse(path, error))?;
        let (stated, contents) = bytes
            .strip_prefix(MAGIC)
            .and_then(|rest| rest.split_at_checked(CHECKSUM_LINE_BYTES))
            .ok_or_else(|| format.refuse(path, format!("it is not a hereabouts {}", format.kind)))?;
        let checksum = xxh3_64(contents);
        if stated != format!("{checksum:016x}\n").as_bytes() {
            return Err(format.refuse(path, "its checksum is wrong, so it was cut short or altered"));
        }
        let manifest_bytes = memchr::memchr(b'\n', contents).map_or(0, |end| end + 1);
        let manifest: Manifest = serde_json::from_slice(&contents[..manifest_bytes])
            .map_err(|error| format.refuse(path, error))?;
        if manifest.kind != format.kind {
            return Err(format.refuse(path, format!("it holds a {}, not a {}", manifest.kind, format.kind)));
        }
        format.check_version(path, manifest.format_version)?;
        let body_start = bytes.len() - contents.len() + manifest_bytes;
        Ok(Self { path: path.to_owned(), format, manifest, checksum, bytes, body_start })
    }

    pub fn checksum(&self) -> u64 {
        self.checksum
    }

    /// The error for contents that make no sense to the caller.
    pub fn refuse(&self, problem: impl ToString) -> StoredError {
        self.format.refuse(&self.path, problem)
    }

    pub fn array<T: Pod>(&self, name: &str) -> Result<Vec<T>, StoredError> {
        let broken = || self.refuse(format!("its section `{name}` is missing or damaged"));
        let section = self.manifest.sections.get(name).ok_or_else(broken)?;
        let frame = self.bytes[self.body_start..].get(section.at.clone()).ok_or_else(broken)?;
        let mut values: Vec<T> = vec![T::zeroed(); section.bytes / size_of::<T>()];
        match zstd::bulk::decompress_to_buffer(frame, bytemuck::cast_slice_mut::<T, u8>(&mut values)) {
            Ok(written) if written == section.bytes => Ok(values),
            _ => Err(broken()),
        }
    }

    pub fn text(&self, name: &str) -> Result<String, StoredError> {
        String::from_utf8(self.array(name)?).map_err(|error| self.refuse(error))
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T, StoredError> {
        serde_json::from_slice(&self.array(name)?).map_err(|error| self.refuse(error))
    }
}

/// How an answer names what gave it: `auto@3f2a9c1e`.
pub fn versioned(name: &str, checksum: u64) -> String {
    format!("{name}@{:08x}", checksum >> 32)
}

/// A file that appears whole on `commit`, or not at all.
pub struct AtomicFile {
    draft: tempfile::NamedTempFile,
    path: PathBuf,
}

impl AtomicFile {
    pub fn create(path: &Path) -> std::io::Result<Self> {
        use std::os::unix::fs::PermissionsExt;
        let path = std::path::absolute(path)?;
        let folder = path.parent().unwrap_or(&path);
        std::fs::create_dir_all(folder)?;
        // The umask then decides, as it does for any new file.
        let ordinary = std::fs::Permissions::from_mode(0o666);
        let draft = tempfile::Builder::new().suffix(".part").permissions(ordinary).tempfile_in(folder)?;
        Ok(Self { draft, path })
    }

    /// Where the contents are until `commit`, for libraries that write by path.
    pub fn draft_path(&self) -> &Path {
        self.draft.path()
    }

    pub fn commit(self) -> std::io::Result<()> {
        self.draft.as_file().sync_all()?;
        self.draft.persist(&self.path)?;
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.draft.as_file_mut().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.draft.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOY: Format = Format { kind: "toy", version: 1, rebuild: "hereabouts toy" };

    fn saved(format: Format) -> tempfile::TempPath {
        let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        let mut writer = Writer::new(format, serde_json::json!({}));
        writer.array("numbers", &[1u32, 2, 3]).array::<u32>("none", &[]).json("words", &["a"]);
        writer.save(&path).unwrap();
        path
    }

    #[test]
    fn sections_come_back() {
        let reader = Reader::open(&saved(TOY), TOY).unwrap();
        assert_eq!(reader.array::<u32>("numbers").unwrap(), [1, 2, 3]);
        assert!(reader.array::<u32>("none").unwrap().is_empty());
        assert_eq!(reader.json::<Vec<String>>("words").unwrap(), ["a"]);
    }

    #[test]
    fn every_cut_and_every_altered_byte_is_refused_with_the_remedy() {
        let path = saved(TOY);
        let whole = std::fs::read(&path).unwrap();
        for at in 0..whole.len() {
            let mut altered = whole.clone();
            altered[at] ^= 1;
            for bad in [&whole[..at], &altered] {
                std::fs::write(&path, bad).unwrap();
                assert!(Reader::open(&path, TOY).err().unwrap().to_string().contains("hereabouts toy"));
            }
        }
    }

    #[test]
    fn a_newer_format_asks_for_an_upgrade() {
        let error = Reader::open(&saved(Format { version: 2, ..TOY }), TOY).err().unwrap();
        assert!(error.to_string().contains("Upgrade hereabouts"), "{error}");
    }
}
