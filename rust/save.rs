//! Writing a drawing in the usual case, without a trip to Python for each system call.
//!
//! `mazemark_common.files.write_file` has the rules, and takes over in every other case.

use std::fs::{self, OpenOptions, Permissions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

/// Writes a new file, or replaces a regular one that is not `source`. An error changes nothing.
pub fn save(path: &Path, content: &[u8], source: Option<&Path>) -> io::Result<()> {
    match create(path, content, None) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => replace(path, content, source),
        outcome => outcome,
    }
}

/// Creates a file. If no `permissions` are given, the umask decides them.
fn create(path: &Path, content: &[u8], permissions: Option<Permissions>) -> io::Result<()> {
    let mode = permissions.as_ref().map_or(0o666, Permissions::mode);
    let mut file = OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?;
    if let Some(permissions) = permissions {
        _ = file.set_permissions(permissions); // some file systems have none
    }
    let written = file.write_all(content);
    // A network's file system may report a failure only now, and dropping the file would hide it.
    let closed = nix::unistd::close(file).map_err(io::Error::from);
    written.and(closed).inspect_err(|_| _ = fs::remove_file(path))
}

fn replace(path: &Path, content: &[u8], source: Option<&Path>) -> io::Result<()> {
    let old = fs::symlink_metadata(path)?;
    let source = source.and_then(|source| fs::metadata(source).ok());
    let is_source =
        source.is_some_and(|source| (source.dev(), source.ino()) == (old.dev(), old.ino()));
    if !old.is_file() || is_source {
        return Err(ErrorKind::AlreadyExists.into());
    }
    // If the name is taken, as by a fork with the same keys, Python takes over and picks another.
    let draft =
        path.with_file_name(format!(".{:016x}.draft", RandomState::new().hash_one(old.ino())));
    create(&draft, content, Some(old.permissions()))?;
    fs::rename(&draft, path).inspect_err(|_| _ = fs::remove_file(&draft))
}
