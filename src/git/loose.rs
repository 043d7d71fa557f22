//! A short cut for small loose objects, of which a ledger has thousands until git packs them.
//!
//! gix maps each into memory and sets up a new inflater for it, which took half the time of a plan and, by
//! fragmenting the heap, a third of its memory. Whatever is unusual here is left to gix.

use std::{cell::RefCell, fs::File, io::Read, path::PathBuf};

use flate2::{Decompress, FlushDecompress, Status};
use gix::objs;

use super::{oid::Oid, repo::Repo};

const LARGEST: usize = 64 * 1024;

#[derive(Default)]
pub struct Buffers(RefCell<Option<Scratch>>);

struct Scratch {
    inflater: Decompress,
    packed: Vec<u8>,
    plain: Vec<u8>,
}

impl Repo {
    pub fn loose_file(&self, id: Oid) -> PathBuf {
        let hex = id.to_string();
        self.common_dir().join(format!("objects/{}/{}", &hex[..2], &hex[2..]))
    }

    /// `None` unless `id` is a small, sound, loose object of this `kind`.
    pub fn small_loose(&self, id: Oid, kind: objs::Kind) -> Option<Vec<u8>> {
        let mut file = File::open(self.loose_file(id)).ok()?;
        let mut buffers = self.loose.0.borrow_mut();
        let Scratch { inflater, packed, plain } = buffers.get_or_insert_with(|| Scratch {
            inflater: Decompress::new(true),
            packed: vec![0; LARGEST],
            plain: vec![0; LARGEST],
        });
        let length = file.read(packed).ok()?;
        inflater.reset(true);
        let status = inflater.decompress(&packed[..length], plain, FlushDecompress::Finish).ok()?;
        let plain = &plain[..inflater.total_out() as usize];
        let (found, size, header) = objs::decode::loose_header(plain).ok()?;
        let data = &plain[header..];
        (status == Status::StreamEnd && found == kind && size == data.len() as u64).then(|| data.to_vec())
    }
}
