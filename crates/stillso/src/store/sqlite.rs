//! How does a store live in one SQLite file?
//!
//! In WAL mode with full syncs. Reads use a pool of connections. Writes queue for one connection, and
//! whoever gets it commits all that wait, so that they share one sync.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::backup::{Backup, StepResult};
use rusqlite::types::{Assign, ToSql, ValueRef};
use rusqlite::{Connection, ErrorCode as Code, OpenFlags, TransactionBehavior, params_from_iter};

use super::backend::{Backend, Cell, Cells, Statement, schema};
use super::file::{BACKUP, require_own_log};
use crate::model::{Error, ErrorCode, Result};

/// How long another process's lock is waited for.
const PATIENCE: Duration = Duration::from_secs(60);
/// How long a scrub waits for readers. It holds the writer meanwhile, so it gives up sooner.
const SCRUB_PATIENCE: Duration = Duration::from_secs(5);
/// The pause between tries at a lock that SQLite itself does not wait for.
const PAUSE: Duration = Duration::from_millis(10);
/// How many prepared statements a connection keeps. Each shape of scan is one.
const PREPARED: usize = 64;

type Waiting = (Vec<Statement>, Sender<Result<bool>>);

pub(super) struct Sqlite {
    /// `None` for a store in memory, whose one connection does everything.
    path: Option<PathBuf>,
    writer: Mutex<Connection>,
    readers: Mutex<Vec<Connection>>,
    waiting: Mutex<Vec<Waiting>>,
}

impl Sqlite {
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let mut writer = match path {
            Some(path) => require_own_log(path)
                .and_then(|()| create(path))
                .and_then(|()| connect(path))?,
            None => Connection::open_in_memory()?,
        };
        // Switching to WAL takes a lock without waiting for it, so processes that start at once must retry.
        let start = Instant::now();
        while let Err(error) = prepare(&mut writer) {
            if error.code != ErrorCode::Unavailable || start.elapsed() > PATIENCE {
                return Err(error);
            }
            std::thread::sleep(PAUSE);
        }
        let (readers, waiting) = Default::default();
        Ok(Self {
            path: path.map(Into::into),
            writer: Mutex::new(writer),
            readers,
            waiting,
        })
    }

    /// Makes the database at `to` the same as this one, in one transaction.
    pub fn copy_over(&self, to: &Path) -> Result<()> {
        let mut copy = connect(to)?;
        // One step copies one snapshot, however busy the writers are.
        match self.reading(|connection| Ok(Backup::new(connection, &mut copy)?.step(-1)?))? {
            StepResult::Done => Ok(()),
            _ => Err(Error::new(
                ErrorCode::Unavailable,
                "the store is locked",
                "Try again.",
            )),
        }
    }

    fn reading<T>(&self, read: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let Some(path) = &self.path else {
            return read(&self.writer.lock());
        };
        let idle = self.readers.lock().pop();
        let connection = idle.map_or_else(|| connect(path), Ok)?;
        let result = read(&connection);
        self.readers.lock().push(connection);
        result
    }
}

/// Makes the file, if need be, so that only its owner can read it.
fn create(path: &Path) -> Result<()> {
    let mut options = std::fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let made = std::fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| options.write(true).create_new(true).open(path));
    match made {
        Err(cause) if !path.is_file() => Err(Error::io(path, &cause)),
        _ => Ok(()),
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open_with_flags(
        path,
        OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )?;
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(PREPARED);
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = FAST",
    )?;
    Ok(connection)
}

fn prepare(connection: &mut Connection) -> Result<()> {
    if is_store(connection)?
        && connection.query_row("PRAGMA journal_mode", [], |row| row.get::<_, String>(0))? == "wal"
    {
        return Ok(());
    }
    if connection.query_row("PRAGMA user_version", [], |row| row.get::<_, i64>(0))? == BACKUP {
        connection.pragma_update(None, "user_version", 0)?;
    }
    connection.query_row("PRAGMA journal_mode = WAL", [], |_| Ok(()))?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if !is_store(&transaction)? {
        transaction.execute_batch(&schema("BLOB"))?;
    }
    Ok(transaction.commit()?)
}

/// False for an empty database, and an error for somebody else's.
fn is_store(connection: &Connection) -> Result<bool> {
    let sql = "SELECT count(*), count(CASE name WHEN 'stillso_meta' THEN 1 END) FROM sqlite_schema";
    match connection.query_row(sql, [], |row| {
        Ok((row.get::<_, i64>(0)?, row.get::<_, i64>(1)?))
    })? {
        (1.., 0) => Err(not_a_store()),
        (_, ours) => Ok(ours > 0),
    }
}

fn not_a_store() -> Error {
    Error::new(
        ErrorCode::NotAStore,
        "the file is not a Stillso store",
        "Point STILLSO_STORE at another path.",
    )
}

/// Commits every writer's statements together. One that fails is rolled back alone.
fn commit_together(connection: &mut Connection, writers: &[Waiting]) -> Result<Vec<Result<bool>>> {
    // A deferred transaction that comes to write would ignore the busy timeout.
    let mut transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let mut results = Vec::new();
    for (statements, _) in writers {
        let savepoint = transaction.savepoint()?;
        match execute(&savepoint, statements) {
            Ok(true) => results.push(Ok(savepoint.commit().map(|()| true)?)),
            // A full disk or a failed write ends the whole transaction.
            Err(error) if savepoint.is_autocommit() => return Err(error),
            refused => results.push(savepoint.finish().map(|()| refused)?),
        }
    }
    transaction.commit()?;
    Ok(results)
}

fn execute(connection: &Connection, statements: &[Statement]) -> Result<bool> {
    for Statement { sql, cells, guard } in statements {
        if connection
            .prepare_cached(&numbered(sql))?
            .execute(params_from_iter(cells))?
            == 0
            && *guard
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// SQLite numbers `$2` by where it first stands, and `?2` by its digits.
fn numbered(sql: &str) -> String {
    sql.replace('$', "?")
}

impl Backend for Sqlite {
    fn query(
        &self,
        sql: &str,
        cells: &[Cell],
        each: &mut dyn FnMut(Cells) -> Result<()>,
    ) -> Result<()> {
        self.reading(|connection| {
            let mut statement = connection.prepare_cached(&numbered(sql))?;
            let columns = statement.column_count();
            let mut rows = statement.query(params_from_iter(cells))?;
            while let Some(row) = rows.next()? {
                let cell = |column| match row.get_ref(column) {
                    Ok(ValueRef::Integer(number)) => Cell::Int(number),
                    Ok(ValueRef::Blob(bytes) | ValueRef::Text(bytes)) => Some(bytes).into(),
                    _ => Cell::Bytes(None),
                };
                each(Cells(
                    (0..columns).map(cell).collect::<Vec<_>>().into_iter(),
                ))?;
            }
            Ok(())
        })
    }

    fn transact(&self, statements: Vec<Statement>) -> Result<bool> {
        let (sender, outcome) = channel();
        self.waiting.lock().push((statements, sender));
        let mut connection = self.writer.lock();
        if let Ok(committed_by_another) = outcome.try_recv() {
            return committed_by_another;
        }
        let writers = std::mem::take(&mut *self.waiting.lock());
        let results = commit_together(&mut connection, &writers)
            .unwrap_or_else(|error| vec![Err(error); writers.len()]);
        for ((_, sender), result) in writers.into_iter().zip(results) {
            drop(sender.send(result));
        }
        outcome.try_recv().map_err(Error::internal)?
    }

    fn scrub(&self) -> Result<bool> {
        let connection = self.writer.lock();
        // `secure_delete` alone leaves copies in pages that were split or moved.
        connection.execute_batch("VACUUM")?;
        connection.busy_timeout(SCRUB_PATIENCE)?;
        // A checkpoint that a reader blocks says so in its row, and not as an error.
        let busy = connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| {
            row.get::<_, i64>(0)
        });
        connection.busy_timeout(PATIENCE)?;
        Ok(busy? == 0)
    }

    fn backup(&self, to: &Path) -> Result<()> {
        create(to)?;
        self.copy_over(to)?;
        let copy = connect(to)?;
        copy.query_row("PRAGMA journal_mode = DELETE", [], |_| Ok(()))?;
        Ok(copy.pragma_update(None, "user_version", BACKUP)?)
    }

    fn is_postgres(&self) -> bool {
        false
    }
}

impl ToSql for Cell {
    fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
        match self {
            Self::Int(number) => number.to_sql(assign),
            Self::Bytes(bytes) => bytes.to_sql(assign),
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        let error = |code, hint| Self::new(code, format!("SQLite: {cause}"), hint);
        match cause.sqlite_error_code() {
            Some(Code::NotADatabase) => not_a_store(),
            Some(Code::DiskFull) => error(
                ErrorCode::DiskFull,
                "Free some space and try again. Nothing was written.",
            ),
            Some(Code::DatabaseBusy | Code::DatabaseLocked) => {
                error(ErrorCode::Unavailable, "Try again.")
            }
            Some(Code::DatabaseCorrupt | Code::ConstraintViolation) => {
                Self::damaged(format!("SQLite: {cause}"))
            }
            _ => error(
                ErrorCode::Io,
                "Check the store's path, its permissions and the free space on its disk.",
            ),
        }
    }
}
