use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use sayso_store::{Error, Paths, read_text, resolve, write_atomic};

use crate::Home;

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let home = Home::new();
    let utf16: Vec<u8> = "\u{feff}é\r\nb\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in ["é\nb\n".as_bytes(), "\u{feff}é\r\nb\r\n".as_bytes(), "é\rb\r".as_bytes(), &utf16] {
        assert_eq!(read_text(&home.write("file", saved)), Ok(Some("é\nb\n".to_owned())));
    }
    assert_eq!(read_text(&home.path("absent")), Ok(None));
}

#[test]
fn text_in_another_encoding_is_refused_with_its_line() {
    let home = Home::new();
    let path = home.write("file", b"a\ncaf\xe9\n");
    assert_eq!(
        read_text(&path),
        Err(Error::Broken { path, line: 2, problem: "this is not UTF-8 text".into() })
    );
}

#[test]
fn a_named_pipe_is_refused_without_waiting_for_a_writer() {
    let home = Home::new();
    let path = home.path("pipe");
    assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
    assert_eq!(read_text(&path), Err(Error::Read { path, cause: "it is not a regular file".into() }));
}

#[test]
fn a_write_goes_through_a_link_and_keeps_the_mode() {
    let home = Home::new();
    let real = home.write("dotfiles/real", "old");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("dotfiles/real", home.path("link")).unwrap();
    write_atomic(&home.path("link"), "new").unwrap();
    assert!(home.path("link").is_symlink());
    assert_eq!((fs::read_to_string(&real).unwrap().as_str(), mode(&real)), ("new", 0o640));
    assert_eq!(fs::read_dir(home.path("dotfiles")).unwrap().count(), 1);
}

#[test]
fn a_new_file_and_its_folder_are_private() {
    let home = Home::new();
    write_atomic(&home.path("new/file"), "").unwrap();
    assert_eq!((mode(&home.path("new")), mode(&home.path("new/file"))), (0o700, 0o600));
}

#[test]
fn links_resolve_to_files_that_are_not_there_yet() {
    let home = Home::new();
    home.write("real/keep", "");
    symlink("real", home.path("folder")).unwrap();
    symlink("folder/later/file", home.path("dangling")).unwrap();
    symlink("loop", home.path("loop")).unwrap();
    assert_eq!(resolve(&home.path("dangling")), home.path("real/later/file"));
    assert_eq!(resolve(&home.path("folder/later/../other")), home.path("real/other"));
    assert_eq!(resolve(&home.path("loop")), home.path("loop"));
}

#[test]
fn the_socket_fits_and_is_apart_for_a_home_of_any_length() {
    let socket = |length| Paths::under(&Path::new("/home").join("h".repeat(length))).socket();
    for length in 1..200 {
        assert!(socket(length).as_os_str().len() < 104);
        assert_ne!(socket(length), socket(length + 1));
    }
}

#[test]
fn the_runtime_folder_is_made_private_and_may_not_be_a_link() {
    let home = Home::new();
    let runtime = home.paths.create_runtime().unwrap();
    fs::set_permissions(runtime, fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(mode(home.paths.create_runtime().unwrap()), 0o700);
    fs::remove_dir(runtime).unwrap();
    symlink(home.paths.home(), runtime).unwrap();
    assert_eq!(home.paths.create_runtime().map_err(|error| error.code()), Err("write"));
    fs::remove_file(runtime).unwrap();
}

#[test]
fn own_places_include_the_file_that_the_settings_link_to() {
    let home = Home::new();
    let real = home.write("dotfiles/sayso.json", "");
    fs::create_dir_all(home.paths.config()).unwrap();
    symlink(&real, home.paths.settings()).unwrap();
    let own = home.paths.own();
    for place in [&real, home.paths.config(), home.paths.data(), &home.paths.socket()] {
        assert!(own.iter().any(|own| place.starts_with(own)), "{place:?} is not in {own:?}");
    }
}
