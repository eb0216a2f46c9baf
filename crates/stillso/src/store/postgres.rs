//! How does a store live in PostgreSQL?
//!
//! Every statement is unnamed and no session state is set, so it works through PgBouncer in transaction
//! mode. A connection that fails is dropped, and the pool makes a new one.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use postgres::error::SqlState;
use postgres::fallible_iterator::FallibleIterator;
use postgres::types::{ToSql, Type};
use postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::backend::{Backend, Cell, Cells, Statement, schema};
use super::{Conninfo, tls};
use crate::model::{Error, ErrorCode, Result};

/// Where libpq looks for a server that is not named: the usual folders of its socket.
const LOCAL: &str = if cfg!(unix) {
    "/var/run/postgresql,/tmp"
} else {
    "localhost"
};
/// libpq's keywords that change nothing here. Any other that the driver does not know is refused.
const PASSED_OVER: [&str; 4] = [
    "client_encoding",
    "fallback_application_name",
    "sslcompression",
    "sslsni",
];
/// How long connecting may take, unless the URL says.
const CONNECT: Duration = Duration::from_secs(5);
/// After so long a silence a connection is probed or given up, so that a lost server hangs no call.
const SILENCE: Duration = Duration::from_secs(30);
/// How long a call waits for the pool to give it a connection.
const CHECK_OUT: Duration = Duration::from_secs(3);
/// Keeps servers that start at once from making the tables twice.
const SCHEMA_LOCK: i64 = 0x0073_7469_6c6c_736f;

pub(super) struct Postgres(r2d2::Pool<Connector>);

struct Connector {
    config: Config,
    tls: MakeRustlsConnect,
}

struct Connection {
    client: Client,
    failed: bool,
}

impl r2d2::ManageConnection for Connector {
    type Connection = Connection;
    type Error = Error;

    fn connect(&self) -> Result<Connection> {
        Ok(Connection {
            client: self.config.connect(self.tls.clone())?,
            failed: false,
        })
    }

    fn is_valid(&self, _: &mut Connection) -> Result<()> {
        Ok(())
    }

    fn has_broken(&self, connection: &mut Connection) -> bool {
        connection.failed || connection.client.is_closed()
    }
}

impl Postgres {
    pub fn open(url: &str, connections: u32) -> Result<Self> {
        let mut given = Conninfo::parse(url)?;
        if given.get("hostaddr").is_none() {
            given.fill("host", LOCAL);
        }
        let tls = tls::configure(&mut given)?;
        for keyword in PASSED_OVER {
            given.take(keyword);
        }
        let mut config: Config = given
            .spelt_out()
            .parse()
            .map_err(|cause: postgres::Error| {
                // The driver names the keyword, and not its value.
                let cause = std::error::Error::source(&cause)
                    .map(ToString::to_string)
                    .unwrap_or_default();
                Error::new(
                    ErrorCode::InvalidConfig,
                    format!("the store's URL is not valid: {cause}"),
                    "Correct it, or leave it out.",
                )
            })?;
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(CONNECT);
        }
        config.tcp_user_timeout(SILENCE).keepalives_idle(SILENCE);
        let connector = Connector {
            config,
            tls: MakeRustlsConnect::new(Arc::unwrap_or_clone(tls)),
        };
        migrate(&mut r2d2::ManageConnection::connect(&connector)?.client)?;
        let pool = r2d2::Pool::builder()
            .max_size(connections.max(1))
            .min_idle(Some(0))
            .test_on_check_out(false)
            .connection_timeout(CHECK_OUT)
            .error_handler(Box::new(r2d2::NopErrorHandler))
            .build_unchecked(connector);
        Ok(Self(pool))
    }

    fn with<T>(&self, work: impl FnOnce(&mut Client) -> Result<T>) -> Result<T> {
        let mut connection = self.0.get().map_err(|cause| unavailable(&cause))?;
        let result = work(&mut connection.client);
        connection.failed = result
            .as_ref()
            .is_err_and(|error| error.code == ErrorCode::Unavailable);
        result
    }
}

fn migrate(client: &mut Client) -> Result<()> {
    let mut transaction = client.transaction()?;
    transaction.batch_execute(&format!("SELECT pg_advisory_xact_lock({SCHEMA_LOCK})"))?;
    let sql = "SELECT 1 FROM pg_tables WHERE tablename = 'stillso_meta' AND schemaname = ANY (current_schemas(false))";
    if transaction.query_typed(sql, &[])?.is_empty() {
        transaction.batch_execute(&schema("BYTEA"))?;
    }
    Ok(transaction.commit()?)
}

fn typed(cells: &[Cell]) -> Vec<(&(dyn ToSql + Sync), Type)> {
    let typed = cells.iter().map(|cell| match cell {
        Cell::Int(number) => (number as &(dyn ToSql + Sync), Type::INT8),
        Cell::Bytes(bytes) => (bytes as &(dyn ToSql + Sync), Type::BYTEA),
    });
    typed.collect()
}

impl Backend for Postgres {
    fn query(
        &self,
        sql: &str,
        cells: &[Cell],
        each: &mut dyn FnMut(Cells) -> Result<()>,
    ) -> Result<()> {
        // After the database restarts, each idle connection fails once. A read that got no row can go again.
        let mut spare = self.0.state().idle_connections;
        loop {
            let mut untouched = false;
            let result = self.with(|client| {
                untouched = true;
                let mut rows = client.query_typed_raw(sql, typed(cells))?;
                while let Some(row) = rows.next()? {
                    untouched = false;
                    let cell = |at: usize| match *row.columns()[at].type_() {
                        Type::INT8 => row.try_get(at).map(Cell::Int),
                        _ => row.try_get(at).map(Cell::Bytes),
                    };
                    each(Cells(
                        (0..row.len())
                            .map(cell)
                            .collect::<Result<Vec<_>, _>>()?
                            .into_iter(),
                    ))?;
                }
                Ok(())
            });
            match result {
                Err(error) if error.code == ErrorCode::Unavailable && untouched && spare > 0 => {
                    spare -= 1
                }
                result => return result,
            }
        }
    }

    fn transact(&self, statements: Vec<Statement>) -> Result<bool> {
        self.with(|client| {
            // A guard must see the head that the last writer left, whatever the server's default level is.
            let level = postgres::IsolationLevel::ReadCommitted;
            let mut transaction = client.build_transaction().isolation_level(level).start()?;
            for Statement { sql, cells, guard } in &statements {
                if transaction.execute_typed(sql, &typed(cells))? == 0 && *guard {
                    return Ok(transaction.rollback().map(|()| false)?);
                }
            }
            Ok(transaction.commit().map(|()| true)?)
        })
    }

    fn scrub(&self) -> Result<bool> {
        Ok(false)
    }

    fn backup(&self, _: &Path) -> Result<()> {
        Err(Error::invalid(
            "`backup` copies SQLite stores only",
            "Use pg_dump, or `stillso export`.",
        ))
    }

    fn is_postgres(&self) -> bool {
        true
    }
}

fn unavailable(cause: &dyn std::fmt::Display) -> Error {
    Error::new(
        ErrorCode::Unavailable,
        format!("PostgreSQL: {cause}"),
        "Check that the database is up, and try again.",
    )
}

impl From<postgres::Error> for Error {
    fn from(cause: postgres::Error) -> Self {
        let Some(refusal) = cause.as_db_error() else {
            let detail = std::error::Error::source(&cause)
                .map(|source| format!(": {source}"))
                .unwrap_or_default();
            return unavailable(&format_args!("{cause}{detail}"));
        };
        let error =
            |code, hint| Self::new(code, format!("PostgreSQL: {}", refusal.message()), hint);
        match refusal.code() {
            &SqlState::DISK_FULL => error(
                ErrorCode::DiskFull,
                "Free some space and try again. Nothing was written.",
            ),
            &SqlState::UNIQUE_VIOLATION => {
                Self::damaged(format!("PostgreSQL: {}", refusal.message()))
            }
            state
                if ["28", "3D", "3F", "42"]
                    .iter()
                    .any(|class| state.code().starts_with(class)) =>
            {
                error(
                    ErrorCode::InvalidConfig,
                    "Check the store's URL, and the role's rights in that database.",
                )
            }
            _ => unavailable(&refusal.message()),
        }
    }
}
