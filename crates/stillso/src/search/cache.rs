//! How does an index in memory keep up with the store?
//!
//! It is loaded from live rows or a [snapshot](super::snapshot), and remembers the head that it reflects. Each request brings it up to that
//! request's head by reading the rows written since, so processes never disagree.
//!
//! Ask for every index that a request needs before reading any of them: catching up waits for readers.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::{MappedRwLockReadGuard, Mutex, RwLock, RwLockReadGuard};

use super::matrix::Matrix;
use super::shelf::Shelf;
use super::snapshot;
use crate::ledger::{Ledger, Raw, Space};
use crate::model::{ErrorCode, Head, Kind, Notices, Number, Result, SpaceId};
use crate::store::{ItemRow, Scan};

/// What even an empty index is charged, so that the budget also bounds how many are kept.
const BYTES_AN_INDEX: usize = 1024;
/// So many removed rows never make an index wasteful, or a small one would be reloaded all the time.
pub(super) const SPARE_ROWS: usize = 256;

/// A process that had to take in so many rows as it started leaves a snapshot for the next.
const WORTH_A_SNAPSHOT: usize = 300;
/// A large one costs more to write, so it also waits for a new row for each so many of its bytes.
const BYTES_FOR_A_ROW: usize = 128 << 10;

pub(crate) trait Index: Sized + Send + Sync + 'static {
    const KINDS: &[Kind];

    /// An empty index, which will take the vectors of `model` only.
    fn new(model: &str) -> Self;

    /// Adds a live item that is not in the index.
    fn insert(&mut self, raw: Raw) -> Result<()>;

    fn remove(&mut self, number: Number);

    /// Adds itself to a snapshot. False if it has none.
    fn write(&self, _bytes: &mut Vec<u8>) -> bool {
        false
    }

    fn read(_bytes: &mut impl std::io::Read) -> Option<Self> {
        None
    }

    /// Offers it a way back to the store, so that it need not hold everything.
    fn lend(&mut self, _shelf: Shelf) {}

    /// Whether a row that it stands for has turned out to be damaged, so that it must be loaded afresh.
    fn is_spoilt(&self) -> bool {
        false
    }

    /// Its vectors, if it can fetch those page by page.
    fn paged(&self) -> Option<&Matrix> {
        None
    }

    /// Roughly how much memory it holds.
    fn bytes(&self) -> usize;

    /// Whether so much was removed that loading afresh would be better.
    fn is_wasteful(&self) -> bool;
}

pub(crate) struct Handle<I>(Arc<RwLock<Loaded<I>>>);

struct Loaded<I> {
    head: Option<Head>,
    index: I,
    damaged: Vec<Number>,
    /// How many rows it has taken in.
    taken: usize,
}

impl<I> Handle<I> {
    pub fn read(&self) -> MappedRwLockReadGuard<'_, I> {
        RwLockReadGuard::map(self.0.read_recursive(), |loaded| &loaded.index)
    }
}

pub(crate) struct Indexes {
    ledger: Arc<Ledger>,
    model: String,
    budget: usize,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    entries: HashMap<(SpaceId, TypeId), Cached>,
    bytes: usize,
    clock: u64,
}

struct Cached {
    index: Arc<dyn Any + Send + Sync>,
    bytes: usize,
    used: u64,
}

impl Indexes {
    pub fn new(ledger: Arc<Ledger>, model: &str, budget: usize) -> Self {
        Self {
            ledger,
            model: model.into(),
            budget,
            cache: Mutex::default(),
        }
    }

    /// The index of `space`, at its head or a later one. The caller is told if it lacks damaged items.
    pub fn of<I: Index>(&self, space: &Space, notices: &Notices) -> Result<Handle<I>> {
        let empty = || {
            Arc::new(RwLock::new(Loaded {
                head: None,
                index: I::new(&self.model),
                damaged: Vec::new(),
                taken: 0,
            }))
        };
        if !space.exists() {
            return Ok(Handle(empty()));
        }
        let key = (space.head.space, TypeId::of::<I>());
        let shared = {
            let cache = &mut *self.cache.lock();
            let cached = cache.entries.entry(key).or_insert_with(|| Cached {
                index: empty(),
                bytes: 0,
                used: 0,
            });
            cache.clock += 1;
            cached.used = cache.clock;
            cached.index.clone().downcast().unwrap_or_else(|_| empty())
        };
        let is_ready = |it: &Loaded<I>| it.head == Some(space.head) && !it.index.is_spoilt();
        if !is_ready(&shared.read_recursive()) {
            let mut loaded = shared.write();
            if loaded.head.is_some() {
                loaded.catch_up(space, self)?;
            } else {
                loaded.start(space, self)?;
            }
            self.cache
                .lock()
                .resize(key, BYTES_AN_INDEX + loaded.index.bytes(), self.budget);
        }
        if let damaged @ 1.. = shared.read_recursive().damaged.len() {
            notices.add(format!(
                "{damaged} damaged items were left out. Run `stillso verify`."
            ));
        }
        Ok(Handle(shared))
    }

    fn shelf(&self, space: &Space) -> Shelf {
        Shelf::new(self.ledger.clone(), space.head.space)
    }

    /// Drops what this process holds of a space, as an erasure must.
    pub fn evict(&self, space: SpaceId) {
        self.cache.lock().retain(|(id, _), _| *id != space);
    }
}

impl Cache {
    fn resize(&mut self, key: (SpaceId, TypeId), bytes: usize, budget: usize) {
        if let Some(cached) = self.entries.get_mut(&key) {
            self.bytes = self.bytes + bytes - std::mem::replace(&mut cached.bytes, bytes);
        }
        if self.bytes > budget {
            let mut newest: Vec<_> = self
                .entries
                .values()
                .map(|cached| (cached.used, cached.bytes))
                .collect();
            newest.sort_unstable_by(|a, b| b.cmp(a));
            // Going well under the budget keeps this sort rare.
            let three_quarters = budget / 4 * 3;
            let mut kept = 0;
            let oldest = newest.iter().find(|(_, bytes)| {
                kept += bytes;
                kept > three_quarters
            });
            let oldest = oldest.map_or(0, |&(used, _)| used);
            self.retain(|other, cached| cached.used > oldest || other.0 == key.0);
        }
    }

    fn retain(&mut self, keep: impl Fn(&(SpaceId, TypeId), &Cached) -> bool) {
        self.entries.retain(|key, cached| keep(key, cached));
        self.bytes = self.entries.values().map(|cached| cached.bytes).sum();
    }
}

impl<I: Index> Loaded<I> {
    fn start(&mut self, space: &Space, indexes: &Indexes) -> Result<()> {
        let model = &indexes.model;
        // A space with few items has no snapshot to look for.
        let is_large = space.head.items >= WORTH_A_SNAPSHOT as Number;
        if let Some((head, index)) = is_large.then(|| snapshot::load(space, model)).flatten() {
            (self.head, self.index, self.damaged) = (Some(head), index, Vec::new());
            self.index.lend(indexes.shelf(space));
        }
        self.taken = 0;
        self.catch_up(space, indexes)?;
        if self.taken >= WORTH_A_SNAPSHOT.max(self.index.bytes() / BYTES_FOR_A_ROW)
            && self.damaged.is_empty()
            && self.head == Some(space.head)
        {
            // If this fails, as on a read-only store, the next process builds its own.
            drop(snapshot::save(space, model, &self.index));
        }
        Ok(())
    }

    fn catch_up(&mut self, space: &Space, indexes: &Indexes) -> Result<()> {
        // Taken, so that a failure half-way leaves an index that is loaded afresh.
        match self.head.take().filter(|_| !self.index.is_spoilt()) {
            // A store that was put back from a backup has another past.
            Some(head)
                if !self.index.is_wasteful() && (head == space.head || space.passed(&head)?) =>
            {
                if head.seq >= space.head.seq {
                    self.head = Some(head);
                    return Ok(());
                }
                for &kind in I::KINDS {
                    for row in space
                        .ledger
                        .store
                        .changed(space.head.space, kind, head.seq)?
                    {
                        self.index.remove(row.number);
                        self.damaged.retain(|&number| number != row.number);
                        self.take(space, &row)?;
                    }
                }
            }
            _ => {
                (self.index, self.damaged) = (I::new(&indexes.model), Vec::new());
                self.index.lend(indexes.shelf(space));
                for &kind in I::KINDS {
                    space.rows(
                        &Scan {
                            kind: Some(kind),
                            ..Scan::default()
                        },
                        |row| self.take(space, &row),
                    )?;
                }
            }
        }
        self.head = Some(space.head);
        Ok(())
    }

    fn take(&mut self, space: &Space, row: &ItemRow) -> Result<()> {
        self.taken += 1;
        let taken = space.unseal(row).and_then(|raw| {
            if raw.state.is_live() {
                self.index.insert(raw)
            } else {
                Ok(())
            }
        });
        match taken {
            Err(error) if error.code == ErrorCode::Damaged => self.damaged.push(row.number),
            result => result?,
        }
        Ok(())
    }
}
