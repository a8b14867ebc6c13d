//! Finds a probed executable, and reads which source lines its addresses stand for.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian, SectionId};
use memmap2::Mmap;
use object::{Object, ObjectSection};

use super::tail_call::TailCalls;
use crate::files::normalize;

/// Looks executables up by their build id.
pub struct Finder<'a> {
    places: &'a [PathBuf],
    by_build_id: OnceCell<HashMap<Vec<u8>, PathBuf>>,
}

impl<'a> Finder<'a> {
    /// `places` are executables, or folders of them.
    pub fn new(places: &'a [PathBuf]) -> Self {
        Self {
            places,
            by_build_id: OnceCell::new(),
        }
    }

    /// The contents of the executable that ran from `path`, wherever it is now.
    pub fn find(&self, path: &Path, build_id: &[u8]) -> Option<Mmap> {
        let matching = |path: &Path| {
            let (image, id) = open(path)?;
            (id == build_id).then_some(image)
        };
        // The copy that ran may have been stripped, so the build's own comes first.
        let built = self.by_build_id.get_or_init(|| self.index()).get(build_id);
        built
            .and_then(|path| matching(path))
            .or_else(|| matching(path))
    }

    fn index(&self) -> HashMap<Vec<u8>, PathBuf> {
        let files = self
            .places
            .iter()
            .flat_map(|place| match fs::read_dir(place) {
                Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
                Err(_) => vec![place.clone()],
            });
        files
            .filter_map(|file| Some((open(&file)?.1, file)))
            .collect()
    }
}

/// The contents and build id of an ELF file.
fn open(path: &Path) -> Option<(Mmap, Vec<u8>)> {
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    // SAFETY: linkers replace an executable, rather than write into it.
    let image = unsafe { Mmap::map(&file) }.ok()?;
    let build_id = object::File::parse(&*image)
        .ok()?
        .build_id()
        .ok()??
        .to_vec();
    Some((image, build_id))
}

/// One function that was running, whether or not it was inlined.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// Its path, or with line tables alone its last part.
    pub function: String,
    /// Where it had got to.
    pub file: PathBuf,
    /// Zero if the compiler merged several lines.
    pub line: u32,
}

/// An executable's debug information.
pub struct Executable<'data> {
    lines: addr2line::Context<EndianSlice<'data, LittleEndian>>,
    tail_calls: TailCalls<'data>,
    known: HashMap<u64, Rc<[Frame]>>,
}

impl<'data> Executable<'data> {
    pub fn parse(image: &'data [u8]) -> Option<Self> {
        let object = object::File::parse(image).ok()?;
        let section = |id: SectionId| {
            let section = object.section_by_name(id.name());
            let data = section.map_or(Ok(&[][..]), |section| section.data());
            data.map(|data| EndianSlice::new(data, LittleEndian))
        };
        Some(Self {
            lines: addr2line::Context::from_dwarf(Dwarf::load(section).ok()?).ok()?,
            tail_calls: TailCalls::new(object),
            known: HashMap::new(),
        })
    }

    /// The frames behind a stack's return addresses, innermost first.
    pub fn frames<'a>(&'a mut self, addresses: &'a [u64]) -> impl Iterator<Item = Frame> {
        addresses.iter().enumerate().flat_map(|(depth, &address)| {
            let callee = depth.checked_sub(1).map(|inner| addresses[inner]);
            let jump = callee.and_then(|callee| self.tail_calls.between(address, callee));
            let places = jump.into_iter().chain([address]);
            // A return address is just past its call, and may belong to the next line.
            let frames = places.flat_map(|place| self.frames_at(place.saturating_sub(1)).to_vec());
            frames.collect::<Vec<_>>()
        })
    }

    fn frames_at(&mut self, address: u64) -> Rc<[Frame]> {
        let look_up = || {
            let mut found = self.lines.find_frames(address).skip_all_loads().ok();
            let frames = std::iter::from_fn(|| found.as_mut()?.next().ok()?);
            frames.map(Frame::new).collect()
        };
        Rc::clone(self.known.entry(address).or_insert_with(look_up))
    }
}

impl Frame {
    fn new(frame: addr2line::Frame<EndianSlice<LittleEndian>>) -> Self {
        let function = frame
            .function
            .as_ref()
            .and_then(|name| name.demangle().ok());
        let location = frame.location.as_ref();
        let file = location.and_then(|location| location.file);
        Self {
            function: function.unwrap_or_default().into_owned(),
            file: normalize(Path::new(file.unwrap_or_default())),
            line: location.and_then(|location| location.line).unwrap_or(0),
        }
    }
}
